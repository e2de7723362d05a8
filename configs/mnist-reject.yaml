# Table 1 of Lin, Ding and Wu (1998), on MNIST in place of their NIST digits. The paper does not
# describe its 288 features; these are ours. Get the files with `samplesift fetch mnist data`.
out: ../runs/mnist-reject
root: ../data
data:
  train: {path: mnist/train-images-idx3-ubyte.gz, first: 12000}
  test: {path: mnist/t10k-images-idx3-ubyte.gz, first: 3000}
  group_copies: false   # the paper's protocol did not look for copies
features: {kind: gradient, grid: 6, normalisation: moment}
model: {kind: nearest-neighbor}
reject:
  rates: [0.0363, 0.099, 0.183, 0.256]
  published:
    c1: [0.0478, 0.0478, 0.0467, 0.0467]
    c2: [0.0339, 0.0153, 0.0065, 0.0024]
    c3: [0.0301, 0.0142, 0.0061, 0.0022]
