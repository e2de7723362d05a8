"""Running stages: keys, run folders, manifests, resuming, workers and `verify`."""
