# Compare methods on your own imbalanced table.
#
#   samplesift run table.yaml
#
# Paths start from this file's folder. runs/table/sbal/ gets the tables as CSV, Markdown and LaTeX
# and the best method as model.npz, and runs/table/report.html has everything.

datasets:
  - path: table.csv        # CSV, TSV, xlsx, Parquet, ARFF, KEEL or LIBSVM
    # label: outcome       # by name or zero-based index; by default the reader decides
    # positive: yes        # the class to detect; by default the rarer of two
    # group: patient       # rows with the same value stay in one fold
    # time: visit_date     # test on later rows than were trained on
    # costs: {missed: 10, false_alarm: 1}    # sets the cut
    # ignore: [notes]      # columns that are not known at prediction time
    # score: new-rows.csv  # the best method scores these after fitting on all labelled rows

# By default every method is compared.
# methods: [easy-ensemble, sbal, logistic, blend]

metric: auc                # or f_measure, g_mean, average_precision
cv: {folds: 10, repeats: 1}
