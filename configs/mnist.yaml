# Three recognisers on full MNIST, as a sweep. Get the files with `samplesift fetch mnist data`.
out: ../runs/mnist
root: ../data
data:
  # Each labels file is found by the name of its images file.
  train: mnist/train-images-idx3-ubyte.gz
  test: mnist/t10k-images-idx3-ubyte.gz
features: {kind: gradient}
sweep:
  model.kind: [templates, refined, mqdf]
