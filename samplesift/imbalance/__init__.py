"""Learning from imbalanced tables: boosted trees, SBAL, its rivals, metrics and statistics."""

TABLE_KINDS = {
    "adaboost": "imbalance.methods.AdaBoostLearner",
    "smote-svm": "imbalance.methods.SMOTESVMLearner",
    "smoteboost": "imbalance.methods.SMOTEBoostLearner",
    "easy-ensemble": "imbalance.methods.EasyEnsembleLearner",
    "sbal": "imbalance.methods.SBALLearner",
    "split-boost": "imbalance.methods.SplitBoostLearner",
    "random-subset": "imbalance.methods.RandomSubsetLearner",
    "self-paced": "imbalance.methods.SelfPacedLearner",
    "rusboost": "imbalance.methods.RUSBoostLearner",
    "balanced-forest": "imbalance.methods.BalancedForestLearner",
    "gradient-boosting": "imbalance.methods.GradientBoostingLearner",
    "logistic": "imbalance.methods.LogisticLearner",
    "boosted-trees": "imbalance.methods.BoostedTreesLearner",
    "blend": "imbalance.blend.BlendLearner",
}
"""Where the learner of each of this package's kinds is."""

TABLE_DEFAULT = "boosted-trees"
"""The kind that suits a table of which nothing else is known."""


def check_committee(committee: int, parts: int) -> None:
    """Refuse settings of SBAL that leave its committee nothing to judge."""
    if committee >= parts:
        raise ValueError(
            f"a committee of {committee} leaves none of the {parts} parts to judge. "
            "Lower `committee` or raise `parts`."
        )
