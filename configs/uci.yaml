# The experiment of Li and Zhang (2012): six UCI sets under 10-fold cross-validation.
# The paper's five methods run beside SBAL's controls, today's rivals and `blend`.
#
#   samplesift fetch uci data/uci
#   samplesift sbal configs/uci.yaml
out: ../runs/uci
root: ../data
seed: 0
cv: {folds: 10, repeats: 1}
cut: paper    # a row is called positive when its score reaches 0.5

# Unless stated, the label is the last column and the positive class is the rarer one.
# The paper let repeated rows fall into different folds, hence `group_copies: false`.
# The published figures are the paper's.
datasets:
  - name: pima
    path: uci/pima-indians-diabetes.data
    group_copies: false
    published:
      auc: {adaboost: .7880, smote-svm: .5571, smoteboost: .7903, easy-ensemble: .8094, sbal: .8236}
      f_measure: {adaboost: .6117, smote-svm: .5858, smoteboost: .6416, easy-ensemble: .6605, sbal: .6670}
      g_mean: {adaboost: .6946, smote-svm: .6573, smoteboost: .7196, easy-ensemble: .7344, sbal: .7384}
  - name: phoneme
    path: uci/phoneme.csv
    group_copies: false
    published:
      auc: {adaboost: .9650, smote-svm: .7714, smoteboost: .9374, easy-ensemble: .9580, sbal: .9633}
      f_measure: {adaboost: .8520, smote-svm: .6575, smoteboost: .7965, easy-ensemble: .8212, sbal: .8286}
      g_mean: {adaboost: .8901, smote-svm: .7670, smoteboost: .8752, easy-ensemble: .8921, sbal: .8979}
  - name: haberman
    path: uci/haberman.data
    group_copies: false
    published:
      auc: {adaboost: .6411, smote-svm: .4694, smoteboost: .6466, easy-ensemble: .6681, sbal: .6758}
      f_measure: {adaboost: .3482, smote-svm: .4877, smoteboost: .3774, easy-ensemble: .4663, sbal: .4693}
      g_mean: {adaboost: .5025, smote-svm: .6323, smoteboost: .5362, easy-ensemble: .6152, sbal: .6177}
  - name: transfusion
    path: uci/transfusion.data
    group_copies: false
    published:
      auc: {adaboost: .6354, smote-svm: .4942, smoteboost: .6025, easy-ensemble: .7002, sbal: .7023}
      f_measure: {adaboost: .3746, smote-svm: .4183, smoteboost: .4728, easy-ensemble: .4902, sbal: .4574}
      g_mean: {adaboost: .5430, smote-svm: .5845, smoteboost: .6214, easy-ensemble: .6658, sbal: .6361}
  - name: balance
    path: uci/balance-scale.data
    label: 0
    positive: B
    group_copies: false
    published:
      auc: {adaboost: .6164, smote-svm: .4528, smoteboost: .5991, easy-ensemble: .6338, sbal: .6779}
      f_measure: {adaboost: .0000, smote-svm: .1658, smoteboost: .0011, easy-ensemble: .1847, sbal: .2291}
      g_mean: {adaboost: .0012, smote-svm: .5263, smoteboost: .0024, easy-ensemble: .5775, sbal: .6647}
  - name: letter
    path: uci/letter-recognition.data
    label: 0
    positive: A
    group_copies: false
    published:
      auc: {adaboost: 1.000, smote-svm: .9851, smoteboost: .9954, easy-ensemble: 1.000, sbal: .9999}
      f_measure: {adaboost: .9882, smote-svm: .9557, smoteboost: .9664, easy-ensemble: .9102, sbal: .9307}
      g_mean: {adaboost: .9892, smote-svm: .9896, smoteboost: .9952, easy-ensemble: .9950, sbal: .9963}
