# The most accurate recipe: gradient features and MQDF, at their defaults. Here it reads Chinese
# MNIST; for other handwriting, change only `data`.
out: ../runs/best
root: ../data
data:
  train: {path: chinese-mnist.zip, pattern: "input_{writer}_{}_{label}.jpg", writers: 1-75}
  test: {path: chinese-mnist.zip, pattern: "input_{writer}_{}_{label}.jpg", writers: 76-100}
  names: {1: 零, 2: 一, 3: 二, 4: 三, 5: 四, 6: 五, 7: 六, 8: 七, 9: 八, 10: 九,
          11: 十, 12: 百, 13: 千, 14: 万, 15: 亿}
recipe: best
reject:
