"""A compact convolutional network on gradient direction maps, joined with MQDF.

Only `layers`, `optimiser` and `training` import PyTorch, and they are imported only once a network
is fitted or run.
"""
