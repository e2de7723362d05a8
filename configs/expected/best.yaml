format: 1
tolerance: 0.002
figures:
  extract.train.samples: 11250
  train.train_accuracy: 0.999644
  train.test_accuracy: 0.996
  reject.area.c1: 0.000301
  reject.area.c2: 0.000839
  reject.area.c3: 0.000571
made_with:
  setting: {data.train.ink: auto, data.train.unreadable: refuse, data.train.path: chinese-mnist.zip, data.train.pattern: 'input_{writer}_{}_{label}.jpg',
    data.train.writers.0: 1-75, data.test.ink: auto, data.test.unreadable: refuse, data.test.path: chinese-mnist.zip,
    data.test.pattern: 'input_{writer}_{}_{label}.jpg', data.test.writers.0: 76-100, data.names.1: 零,
    data.names.2: 一, data.names.3: 二, data.names.4: 三, data.names.5: 四, data.names.6: 五, data.names.7: 六,
    data.names.8: 七, data.names.9: 八, data.names.10: 九, data.names.11: 十, data.names.12: 百, data.names.13: 千,
    data.names.14: 万, data.names.15: 亿, data.allow_copies: 'False', data.group_copies: 'True', data.drop_copies: 'False',
    features.kind: gradient, features.grid: '8', seed: '0', recipe: best, reject.rates.0: '0.0363', reject.rates.1: '0.099',
    reject.rates.2: '0.183', reject.rates.3: '0.256', reject.target_error: '0.01', reject.risk: '0.05',
    reject.held_out: '0.25', reject.groups: new}
  input: {'train: chinese-mnist.zip': 65e112f3bf0994c4bb3ed7fb94503b17, 'test: chinese-mnist.zip': 65e112f3bf0994c4bb3ed7fb94503b17}
  version: {samplesift: 0.2.0, code: 328e81952efafff9ad9e5ea407192a8e, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, opencv-python-headless: 5.1.0.95, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0,
    pyarrow: 27.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
