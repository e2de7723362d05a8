"""The learner contract, recognisers on vectors, and neighbour search."""
