# The demo's synthetic handwriting: 500 characters by 100 synthetic writers.
data:
  train: {path: corpus, writers: 1-75}
  test: {path: corpus, writers: 76-100}
select: {methods: [b, random], unit: 5, steps: 8}
