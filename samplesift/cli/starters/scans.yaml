# Recognise your own character scans.
#
#   samplesift run scans.yaml
#   samplesift predict runs/scans/reject/model.npz new-scans/
#
# Paths start from this file's folder. Look at runs/scans/extract/contact-sheet.png first: it shows
# whether your images were read properly. runs/scans/report.html has everything.

data:
  # A folder or zip with one subfolder a class, one character an image: scans/永/001.png.
  # The first 80 % of each class trains, and the rest tests. To pass over blank or broken images,
  # add `unreadable: skip` to both; to apply a review of the audit, `fixes: fixes.csv`.
  train: {path: scans, percent: 0-80}
  test: {path: scans, percent: 80-100}

  # If the names say who wrote what, split by writer. That gives the honest accuracy on new hands.
  # train: {path: scans, pattern: "{writer}_{label}_{}.png", writers: 1-40}
  # test: {path: scans, pattern: "{writer}_{label}_{}.png", writers: 41-50}

# Gradient features with MQDF. Remove this for the 2007 paper's recipe, which is faster; add
# `model: cnn` for a network, which needs the `cnn` extra.
recipe: best

# Store a threshold under which `predict` says "reject". Proving a low error takes many samples:
# with no errors at all, about 110 for 5 % and 550 for 1 %. Where writers are named, it also takes
# 20 or more of them; with fewer, add `groups: same` for a bound on these writers alone.
reject: {target_error: 0.05}

# Find wrong labels, junk and copies; decide on them in runs/scans/audit/review.html.
audit:
