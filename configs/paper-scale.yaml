# The 2007 protocol at full size on SYNTHETIC handwriting: 3755 classes, 300 + 100 writers.
# `make paper-scale` draws the corpus and runs this. It measures speed, not real accuracy.
out: ../runs/paper-scale
root: ../runs/corpus
data:
  train: {path: synthetic, writers: 1-300}
  test: {path: synthetic, writers: 301-400}
  group_copies: false
select: {methods: [a, b, c, random], unit: 20, steps: 10}
