# Compare methods on your own imbalanced table.
#
#   samplesift run table.yaml
#
# Paths start from this file's folder. runs/table/sbal/ gets the tables as CSV, Markdown and LaTeX,
# and runs/table/report.html has everything.

datasets:
  - path: table.csv        # CSV, TSV, xlsx, Parquet, ARFF, KEEL or LIBSVM
    # label: outcome       # by name or zero-based index; by default the last column
    # positive: yes        # the class to detect; by default the rarest
    # group: patient       # rows with the same value stay in one fold
    # ignore: [notes]      # columns that are not known at prediction time
    # score: new-rows.csv  # the best method scores these after fitting on all labelled rows

# By default every method is compared.
# methods: [easy-ensemble, sbal, gradient-boosting, blend]

metric: auc                # or f_measure, g_mean, average_precision
cv: {folds: 10, repeats: 1}
