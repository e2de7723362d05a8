format: 1
tolerance: 0.01
figures:
  sbal.results.pima.adaboost.auc: 0.775826
  sbal.results.pima.smote-svm.auc: 0.820607
  sbal.results.pima.smoteboost.auc: 0.7941
  sbal.results.pima.easy-ensemble.auc: 0.797655
  sbal.results.pima.sbal.auc: 0.784806
  sbal.results.pima.split-boost.auc: 0.800265
  sbal.results.pima.random-subset.auc: 0.781427
  sbal.results.pima.self-paced.auc: 0.796369
  sbal.results.pima.rusboost.auc: 0.768379
  sbal.results.pima.balanced-forest.auc: 0.823786
  sbal.results.pima.gradient-boosting.auc: 0.801547
  sbal.results.pima.blend.auc: 0.843148
  sbal.results.phoneme.adaboost.auc: 0.963728
  sbal.results.phoneme.smote-svm.auc: 0.916745
  sbal.results.phoneme.smoteboost.auc: 0.967466
  sbal.results.phoneme.easy-ensemble.auc: 0.957556
  sbal.results.phoneme.sbal.auc: 0.936859
  sbal.results.phoneme.split-boost.auc: 0.954273
  sbal.results.phoneme.random-subset.auc: 0.933826
  sbal.results.phoneme.self-paced.auc: 0.962963
  sbal.results.phoneme.rusboost.auc: 0.953634
  sbal.results.phoneme.balanced-forest.auc: 0.961404
  sbal.results.phoneme.gradient-boosting.auc: 0.955326
  sbal.results.phoneme.blend.auc: 0.967584
  sbal.results.haberman.adaboost.auc: 0.653299
  sbal.results.haberman.smote-svm.auc: 0.695111
  sbal.results.haberman.smoteboost.auc: 0.641167
  sbal.results.haberman.easy-ensemble.auc: 0.681673
  sbal.results.haberman.sbal.auc: 0.687989
  sbal.results.haberman.split-boost.auc: 0.656961
  sbal.results.haberman.random-subset.auc: 0.673562
  sbal.results.haberman.self-paced.auc: 0.652933
  sbal.results.haberman.rusboost.auc: 0.665709
  sbal.results.haberman.balanced-forest.auc: 0.69186
  sbal.results.haberman.gradient-boosting.auc: 0.657227
  sbal.results.haberman.blend.auc: 0.708542
  sbal.results.transfusion.adaboost.auc: 0.672145
  sbal.results.transfusion.smote-svm.auc: 0.745456
  sbal.results.transfusion.smoteboost.auc: 0.655183
  sbal.results.transfusion.easy-ensemble.auc: 0.683115
  sbal.results.transfusion.sbal.auc: 0.722162
  sbal.results.transfusion.split-boost.auc: 0.698816
  sbal.results.transfusion.random-subset.auc: 0.699908
  sbal.results.transfusion.self-paced.auc: 0.667263
  sbal.results.transfusion.rusboost.auc: 0.700163
  sbal.results.transfusion.balanced-forest.auc: 0.698681
  sbal.results.transfusion.gradient-boosting.auc: 0.678142
  sbal.results.transfusion.blend.auc: 0.752348
  sbal.results.balance.adaboost.auc: 0.598779
  sbal.results.balance.smote-svm.auc: 0.864437
  sbal.results.balance.smoteboost.auc: 0.606868
  sbal.results.balance.easy-ensemble.auc: 0.611045
  sbal.results.balance.sbal.auc: 0.687185
  sbal.results.balance.split-boost.auc: 0.682574
  sbal.results.balance.random-subset.auc: 0.6718
  sbal.results.balance.self-paced.auc: 0.721284
  sbal.results.balance.rusboost.auc: 0.646887
  sbal.results.balance.balanced-forest.auc: 0.640414
  sbal.results.balance.gradient-boosting.auc: 0.746821
  sbal.results.balance.blend.auc: 0.96323
  sbal.results.letter.adaboost.auc: 0.999991
  sbal.results.letter.smote-svm.auc: 0.999815
  sbal.results.letter.smoteboost.auc: 0.999981
  sbal.results.letter.easy-ensemble.auc: 0.999886
  sbal.results.letter.sbal.auc: 0.999823
  sbal.results.letter.split-boost.auc: 0.999929
  sbal.results.letter.random-subset.auc: 0.999628
  sbal.results.letter.self-paced.auc: 0.999844
  sbal.results.letter.rusboost.auc: 0.999708
  sbal.results.letter.balanced-forest.auc: 0.999856
  sbal.results.letter.gradient-boosting.auc: 0.999978
  sbal.results.letter.blend.auc: 0.999991
made_with:
  setting: {datasets.0.path: uci/pima-indians-diabetes.data, datasets.0.name: pima, datasets.0.group_copies: 'False',
    datasets.1.path: uci/phoneme.csv, datasets.1.name: phoneme, datasets.1.group_copies: 'False', datasets.2.path: uci/haberman.data,
    datasets.2.name: haberman, datasets.2.group_copies: 'False', datasets.3.path: uci/transfusion.data,
    datasets.3.name: transfusion, datasets.3.group_copies: 'False', datasets.4.label: '0', datasets.4.path: uci/balance-scale.data,
    datasets.4.name: balance, datasets.4.positive: B, datasets.4.group_copies: 'False', datasets.5.label: '0',
    datasets.5.path: uci/letter-recognition.data, datasets.5.name: letter, datasets.5.positive: A, datasets.5.group_copies: 'False',
    methods.0: adaboost, methods.1: smote-svm, methods.2: smoteboost, methods.3: easy-ensemble, methods.4: sbal,
    methods.5: split-boost, methods.6: random-subset, methods.7: self-paced, methods.8: rusboost, methods.9: balanced-forest,
    methods.10: gradient-boosting, methods.11: logistic, methods.12: boosted-trees, methods.13: blend,
    metric: auc, cut: paper, cv.folds: '10', cv.repeats: '1', sbal.parts: '5', sbal.committee: '2', sbal.rounds: '10',
    sbal.boosting: resampling, seed: '0'}
  input: {uci/pima-indians-diabetes.data: 774543dc4366ff936de8a065192168c8, uci/phoneme.csv: 50e0e6c32457d010baf3201023a8fac0,
    uci/haberman.data: 164f040e25562be37b35248e0e9933df, uci/transfusion.data: c5e97e400ac91456ea655bf4c0aaa5ea,
    uci/balance-scale.data: 7e2a95574298607e4610320d39d6a716, uci/letter-recognition.data: 2039dbe761737d29dbbd66f539364e1e}
  version: {samplesift: 0.1.0, code: 2dde1d4a5a199c7b293452159ee19591, python: 3.11.7, matplotlib: 3.11.2,
    numba: 0.68.1, numpy: 2.4.6, opencv-python-headless: 4.14.0.94, openpyxl: 3.1.5, pandas: 3.1.2, pillow: 13.0.0,
    pyarrow: 27.0.0, scikit-learn: 1.9.1, scipy: 1.17.1}
