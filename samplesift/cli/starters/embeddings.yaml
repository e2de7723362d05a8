# Make a smaller, cleaner training set from embeddings or any other ready features.
#
#   samplesift run embeddings.yaml
#
# Paths start from this file's folder. The result is runs/embeddings/select/sift/kept.csv, whose
# `record` column is each kept sample's zero-based row.

data:
  # Saved with np.savez("embeddings.npz", X=vectors, y=labels). For a .npy file, add
  # `labels: labels.npy`; for a table, `label: COLUMN`.
  # The last 20 % of each class shows what the selection costs. Remove `percent` and `test` to
  # select from everything.
  train: {path: embeddings.npz, percent: 0-80}
  test: {path: embeddings.npz, percent: 80-100}

# The subset suits the model that chose it. To select for your own, name it, as in
# `model: {estimator: sklearn.svm.SVC, params: {C: 10}}`.
model: {kind: refined}

select:
  methods: [sift]
  keep: 0.5                # a share, or a number of samples
  # within: 0.005          # in place of `keep`: the smallest subset that loses at most half a point

# List the likely wrong labels in runs/embeddings/audit/suspects.csv.
audit:
