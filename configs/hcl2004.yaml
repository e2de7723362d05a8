# The protocol of Ren (2007), for someone who holds the HCL2004 database. We do not, so this config
# has met only synthetic files. Put the 1,000 .hcl files in data/hcl2004.
out: ../runs/hcl2004
root: ../data
data:
  train: {path: hcl2004, samples: 600-899, unreadable: skip}
  test: {path: hcl2004, samples: 900-999, unreadable: skip}
  group_copies: false   # the paper's protocol did not look for copies
select:
  methods: [a, b, c, random]
  unit: 20
  steps: 10
  # The paper gives a's peak, and its lead of 0.54 points over all samples.
  published: {all: 0.9698, a: 0.9752}
