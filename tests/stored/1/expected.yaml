format: 1
tolerance: 0.005
figures:
  extract.train.samples: 12
  train.train_accuracy: 1.0
  train.test_accuracy: 0.5
made_with:
  setting: {data.train.ink: auto, data.train.unreadable: refuse, data.train.path: scans, data.train.pattern: '{label}/w{writer}.png',
    data.train.writers.0: 1-3, data.test.ink: auto, data.test.unreadable: refuse, data.test.path: scans,
    data.test.pattern: '{label}/w{writer}.png', data.test.writers.0: '12', data.allow_copies: 'False',
    features.kind: gradient, features.grid: '2', features.distortions: '0', model.kind: templates, model.candidates: '30',
    model.distance: weighted-euclidean, model.discriminative: 'True'}
  input: {'train: scans': aef644f5f56dc1843f2eae71e4e2c183, 'test: scans': aef644f5f56dc1843f2eae71e4e2c183}
  version: {samplesift: 0.1.0, code: ffe6d6e6fe80f3d06f4f4acdf822cb7f, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0, pyarrow: 27.0.0, scikit-learn: 1.9.1,
    scipy: 1.17.1}
