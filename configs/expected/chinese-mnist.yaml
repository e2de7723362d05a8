format: 1
tolerance: 0.002
figures:
  extract.train.samples: 11250
  train.train_accuracy: 0.983911
  train.test_accuracy: 0.977867
  select.methods.a.samples:
    value: 5250
    tolerance: 750.0
  select.methods.a.train_accuracy: 0.988978
  select.methods.a.test_accuracy: 0.980533
  select.methods.b.samples:
    value: 5250
    tolerance: 750.0
  select.methods.b.train_accuracy: 0.989778
  select.methods.b.test_accuracy: 0.978933
  select.methods.c.samples:
    value: 11250
    tolerance: 750.0
  select.methods.c.train_accuracy: 0.983911
  select.methods.c.test_accuracy: 0.977867
  reject.area.c1: 0.006891
  reject.area.c2: 0.001644
  reject.area.c3: 0.001921
  audit.suspects:
    value: 3
    tolerance: 6.0
made_with:
  setting: {data.train.ink: auto, data.train.unreadable: refuse, data.train.path: chinese-mnist.zip, data.train.pattern: 'input_{writer}_{}_{label}.jpg',
    data.train.writers.0: 1-75, data.test.ink: auto, data.test.unreadable: refuse, data.test.path: chinese-mnist.zip,
    data.test.pattern: 'input_{writer}_{}_{label}.jpg', data.test.writers.0: 76-100, data.names.1: 零,
    data.names.2: 一, data.names.3: 二, data.names.4: 三, data.names.5: 四, data.names.6: 五, data.names.7: 六,
    data.names.8: 七, data.names.9: 八, data.names.10: 九, data.names.11: 十, data.names.12: 百, data.names.13: 千,
    data.names.14: 万, data.names.15: 亿, data.allow_copies: 'False', data.group_copies: 'False', data.drop_copies: 'False',
    features.kind: directional, features.grid: '8', features.distortions: '0', seed: '0', recipe: paper,
    select.methods.0: a, select.methods.1: b, select.methods.2: c, select.methods.3: random, select.weighted: 'False',
    select.confidence: c3, select.unit: '50.0', select.steps: '13', select.stop: training, select.rerank: 'False',
    select.drop_bad: 'False', reject.rates.0: '0.0363', reject.rates.1: '0.099', reject.rates.2: '0.183',
    reject.rates.3: '0.256', reject.target_error: '0.01', reject.risk: '0.05', reject.held_out: '0.25',
    reject.groups: new, audit.folds: '5'}
  input: {'train: chinese-mnist.zip': 65e112f3bf0994c4bb3ed7fb94503b17, 'test: chinese-mnist.zip': 65e112f3bf0994c4bb3ed7fb94503b17}
  version: {samplesift: 0.2.0, code: 328e81952efafff9ad9e5ea407192a8e, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, opencv-python-headless: 5.1.0.95, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0,
    pyarrow: 27.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
