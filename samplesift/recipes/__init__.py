"""Where the domain packages meet: each kind of learner and featuriser, and the model file."""
