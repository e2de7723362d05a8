# Eight imbalanced tables in the formats that people have them in. They come from the UCI
# repository, some by way of KEEL, Weka and LIBSVM; put them in data/tables.
# The last two are large, and take most of the time.
#
#   samplesift sbal configs/tables.yaml
out: ../runs/tables
root: ../data
seed: 0
datasets:
  - tables/yeast6.dat
  - tables/cleveland-0_vs_4.dat
  - {path: tables/abalone.data, positive: 19}
  - {path: tables/yeast.data, positive: ME2}
  - tables/sick.arff
  - {path: tables/winequality-white.csv, positive: 4}
  - tables/w8a.libsvm
  # Four in five of its rows repeat another, so plain folds would test on training rows.
  - {name: skin, path: tables/Skin_NonSkin.txt, group_copies: true}
