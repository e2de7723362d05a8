# The 2007 paper's recipe and selection on real handwriting: 15 Chinese numerals by 100 writers.
# `samplesift fetch chinese-mnist data` says where to get the archive.
out: ../runs/chinese-mnist
root: ../data
data:
  train: {path: chinese-mnist.zip, pattern: "input_{writer}_{}_{label}.jpg", writers: 1-75}
  test: {path: chinese-mnist.zip, pattern: "input_{writer}_{}_{label}.jpg", writers: 76-100}
  group_copies: false   # the paper's protocol did not look for copies
  names: {1: 零, 2: 一, 3: 二, 4: 三, 5: 四, 6: 五, 7: 六, 8: 七, 9: 八, 10: 九,
          11: 十, 12: 百, 13: 千, 14: 万, 15: 亿}
select:
  methods: [a, b, c, random]
  unit: 50     # of 750 a class, as the paper's 20 is of 300
  steps: 13    # carry the curves past the stopping point, for the paper's figure 1
reject:
audit:
