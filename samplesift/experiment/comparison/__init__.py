"""The parts of the `sbal` stage: data sets, folds, figures, files and plots."""
