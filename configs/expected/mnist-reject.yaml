format: 1
tolerance: 0.005
figures:
  extract.train.samples: 12000
  train.train_accuracy: 0.98925
  train.test_accuracy: 0.981333
  reject.area.c1: 0.002688
  reject.area.c2: 0.001068
  reject.area.c3: 0.001026
made_with:
  setting: {data.train.path: mnist/train-images-idx3-ubyte.gz, data.train.ink: auto, data.train.first: '12000',
    data.train.unreadable: refuse, data.test.path: mnist/t10k-images-idx3-ubyte.gz, data.test.ink: auto,
    data.test.first: '3000', data.test.unreadable: refuse, data.allow_copies: 'False', features.kind: gradient,
    features.normalisation: moment, features.grid: '6', features.distortions: '0', model.kind: nearest-neighbor,
    model.candidates: '30', model.distance: weighted-euclidean, model.discriminative: 'True', seed: '0',
    reject.rates.0: '0.0363', reject.rates.1: '0.099', reject.rates.2: '0.183', reject.rates.3: '0.256',
    reject.target_error: '0.01', reject.risk: '0.05', reject.held_out: '0.25'}
  input: {'train: mnist/train-images-idx3-ubyte.gz': 9e5c6f27b37fe7895f9aeaf30ebdb9a3, 'test: mnist/t10k-images-idx3-ubyte.gz': 8a647b5445b628336f3ceeb0e8b3c5e9}
  version: {samplesift: 0.1.0, code: 02ab1f724d9392e8cf20907cbfcb14f4, python: 3.11.7, numba: 0.68.1,
    numpy: 2.4.6, pandas: 3.1.2, pillow: 13.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
