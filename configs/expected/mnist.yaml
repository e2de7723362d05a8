format: 1
tolerance: 0.002
figures:
  sweep.variants.0.figures.extract.train.samples: 60000
  sweep.variants.0.figures.train.train_accuracy: 0.960833
  sweep.variants.0.figures.train.test_accuracy: 0.9664
  sweep.variants.1.figures.extract.train.samples: 60000
  sweep.variants.1.figures.train.train_accuracy: 0.986533
  sweep.variants.1.figures.train.test_accuracy: 0.987
  sweep.variants.2.figures.extract.train.samples: 60000
  sweep.variants.2.figures.train.train_accuracy: 0.995567
  sweep.variants.2.figures.train.test_accuracy: 0.9938
made_with:
  setting: {sweep.0.model.kind: templates, sweep.1.model.kind: refined, sweep.2.model.kind: mqdf}
  input: {'train: mnist/train-images-idx3-ubyte.gz': bdec4874e555c2950c52d3ba94870091, 'test: mnist/t10k-images-idx3-ubyte.gz': 408503e780c5fe20c3be1aeeb5f8ca2b}
  version: {samplesift: 0.2.0, code: 328e81952efafff9ad9e5ea407192a8e, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, opencv-python-headless: 5.1.0.95, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0,
    pyarrow: 27.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
