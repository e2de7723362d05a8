format: 1
tolerance: 0.005
figures:
  sweep.variants.0.figures.extract.train.samples: 60000
  sweep.variants.0.figures.train.train_accuracy: 0.960833
  sweep.variants.0.figures.train.test_accuracy: 0.9664
  sweep.variants.1.figures.extract.train.samples: 60000
  sweep.variants.1.figures.train.train_accuracy: 0.985283
  sweep.variants.1.figures.train.test_accuracy: 0.9856
  sweep.variants.2.figures.extract.train.samples: 60000
  sweep.variants.2.figures.train.train_accuracy: 0.995933
  sweep.variants.2.figures.train.test_accuracy: 0.9942
made_with:
  setting: {sweep.0.model.kind: templates, sweep.1.model.kind: refined, sweep.2.model.kind: mqdf}
  input: {'train: mnist/train-images-idx3-ubyte.gz': 9e5c6f27b37fe7895f9aeaf30ebdb9a3, 'test: mnist/t10k-images-idx3-ubyte.gz': 8a647b5445b628336f3ceeb0e8b3c5e9}
  version: {samplesift: 0.1.0, code: 02ab1f724d9392e8cf20907cbfcb14f4, python: 3.11.7, numba: 0.68.1,
    numpy: 2.4.6, pandas: 3.1.2, pillow: 13.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
