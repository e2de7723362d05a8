format: 1
tolerance: 0.002
figures:
  extract.train.samples: 12000
  train.train_accuracy: 0.98925
  train.test_accuracy: 0.981333
  reject.area.c1: 0.002688
  reject.area.c2: 0.001068
  reject.area.c3: 0.001025
  reject.errors.c1.0:
    value: 0.012452
    tolerance: 0.001
  reject.errors.c1.1:
    value: 0.008139
    tolerance: 0.001
  reject.errors.c1.2:
    value: 0.004896
    tolerance: 0.001
  reject.errors.c1.3:
    value: 0.003584
    tolerance: 0.001
  reject.errors.c3.0:
    value: 0.006918
    tolerance: 0.001
  reject.errors.c3.1:
    value: 0.00259
    tolerance: 0.001
  reject.errors.c3.2:
    value: 0.001632
    tolerance: 0.001
  reject.errors.c3.3:
    value: 0.000896
    tolerance: 0.001
made_with:
  setting: {data.train.ink: auto, data.train.unreadable: refuse, data.train.path: mnist/train-images-idx3-ubyte.gz,
    data.train.first: '12000', data.test.ink: auto, data.test.unreadable: refuse, data.test.path: mnist/t10k-images-idx3-ubyte.gz,
    data.test.first: '3000', data.allow_copies: 'False', data.group_copies: 'False', data.drop_copies: 'False',
    features.kind: gradient, features.normalisation: moment, features.grid: '6', features.distortions: '0',
    seed: '0', model.kind: nearest-neighbor, reject.rates.0: '0.0363', reject.rates.1: '0.099', reject.rates.2: '0.183',
    reject.rates.3: '0.256', reject.target_error: '0.01', reject.risk: '0.05', reject.held_out: '0.25',
    reject.groups: new}
  input: {'train: mnist/train-images-idx3-ubyte.gz': bdec4874e555c2950c52d3ba94870091, 'test: mnist/t10k-images-idx3-ubyte.gz': 408503e780c5fe20c3be1aeeb5f8ca2b}
  version: {samplesift: 0.2.0, code: 328e81952efafff9ad9e5ea407192a8e, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, opencv-python-headless: 5.1.0.95, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0,
    pyarrow: 27.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
