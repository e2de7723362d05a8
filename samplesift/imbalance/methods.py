"""The learners that `imbalance.TABLE_KINDS` names, each with its settings."""

from typing import Annotated, ClassVar, Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from samplesift.data.dataset import Dataset
from samplesift.imbalance import bagging, boosting, check_committee, sbal
from samplesift.imbalance.boosting import Schedule
from samplesift.imbalance.forest import Forest, SubsetForest
from samplesift.imbalance.gradient_boosting import (
    BoostedTrees,
    boosted_trees,
    class_balanced_trees,
    suited_plan,
)
from samplesift.imbalance.learner import Calibrated, TableLearner, TwoClassLearner
from samplesift.imbalance.logistic import LinearModel, logistic
from samplesift.imbalance.sampling import TwoClasses
from samplesift.imbalance.smooth import KernelModel, smote_svm
from samplesift.imbalance.validation import inner_parts
from samplesift.kernels import threads
from samplesift.settings import AnyCase


class _AdaBoosted(TwoClassLearner):
    rounds: int = Field(10, ge=1, le=100_000)
    """Rounds of AdaBoost on each set of rows."""
    depth: int | None = Field(None, ge=1, le=1000)
    """The most questions on a path through a tree. By default there is no limit."""
    boosting: Annotated[Literal["resampling", "reweighting"], AnyCase] = "resampling"
    """Whether a tree learns from rows drawn by their weights, or from all rows with them."""

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.rounds, self.depth, self.boosting == "reweighting")


class AdaBoostLearner(_AdaBoosted):
    """AdaBoost, blind to the imbalance (Freund and Schapire, 1997)."""

    kind: str = "adaboost"
    rounds: int = Field(40, ge=1, le=100_000)
    """Rounds of AdaBoost."""

    evens_classes: ClassVar = False

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return boosting.adaboost(data, rng, self.schedule)


class SMOTEBoostLearner(AdaBoostLearner):
    """AdaBoost with fresh synthetic minority rows in each round (Chawla et al., 2003)."""

    kind: str = "smoteboost"

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return boosting.smoteboost(data, rng, self.schedule)


class RUSBoostLearner(AdaBoostLearner):
    """AdaBoost with a fresh sample of the majority in each round (Seiffert et al., 2010)."""

    kind: str = "rusboost"

    evens_classes: ClassVar = True

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return boosting.rusboost(data, rng, self.schedule)


class EasyEnsembleLearner(_AdaBoosted):
    """AdaBoost on the minority and each of a few majority samples (Liu, Wu and Zhou, 2009)."""

    kind: str = "easy-ensemble"
    subsets: int = Field(4, ge=1, le=100_000)
    """How many samples of the majority are drawn."""

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return boosting.easy_ensemble(data, rng, self.schedule, self.subsets)


class SplitBoostLearner(_AdaBoosted):
    """AdaBoost on the minority and each disjoint part of the majority (Li and Zhang, 2012)."""

    kind: str = "split-boost"

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return boosting.split_boost(data, rng, self.schedule)


class SBALLearner(_AdaBoosted):
    """Split-boost on the rows that a committee picks (Li and Zhang, 2012)."""

    kind: str = "sbal"
    parts: int = Field(5, ge=3, le=1000)
    """The paper's m: the number of equal parts into which the training rows are cut."""
    committee: int = Field(2, ge=2, le=999)
    """How many of the parts each train a member of the committee."""

    @model_validator(mode="after")
    def _leave_a_part_to_judge(self) -> Self:
        check_committee(self.committee, self.parts)
        return self

    def fit_two(self, data: TwoClasses, rng: Generator) -> SubsetForest:
        kept = sbal.committee_rows(data, rng, self.schedule, self.parts, self.committee)
        return sbal.boost_subset(data, kept, rng, self.schedule)


class RandomSubsetLearner(SBALLearner):
    """SBAL's control: split-boost on as many random rows as the committee would keep."""

    kind: str = "random-subset"

    def fit_two(self, data: TwoClasses, rng: Generator) -> SubsetForest:
        # From the same seed, the committee keeps exactly as many rows as it does for `sbal`.
        size = len(sbal.committee_rows(data, rng, self.schedule, self.parts, self.committee))
        return sbal.boost_subset(data, sbal.random_rows(data.y, size, rng), rng, self.schedule)


class SMOTESVMLearner(TwoClassLearner):
    """An RBF SVM, after SMOTE has evened the classes (Chawla et al., 2002)."""

    kind: str = "smote-svm"

    def fit_two(self, data: TwoClasses, rng: Generator) -> KernelModel:
        with threads.serial_blas():
            return smote_svm(data.resampled(rng), rng)


class SelfPacedLearner(TwoClassLearner):
    """The self-paced ensemble (Liu et al., 2020)."""

    kind: str = "self-paced"
    trees: int = Field(50, ge=1, le=100_000)
    """The number of trees."""

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return bagging.self_paced(data.resampled(rng), rng, self.trees)


class BalancedForestLearner(TwoClassLearner):
    """A random forest on equal samples of both classes (Chen, Liaw and Breiman, 2004)."""

    kind: str = "balanced-forest"
    trees: int = Field(100, ge=1, le=100_000)
    """The number of trees."""

    def fit_two(self, data: TwoClasses, rng: Generator) -> Forest:
        return bagging.balanced_forest(data.resampled(rng), rng, self.trees)


class GradientBoostingLearner(TableLearner):
    """Gradient boosting at the customary fixed settings, with the classes weighted equally."""

    kind: str = "gradient-boosting"

    evens_classes: ClassVar = True

    def fit_scorer(self, training: Dataset, rng: Generator) -> BoostedTrees:
        return class_balanced_trees(training, rng)


class LogisticLearner(TableLearner):
    """Multinomial logistic regression."""

    kind: str = "logistic"
    penalty: float | None = Field(None, gt=0)
    """The L2 penalty, for features of mean variance 1. By default 1, or more past 20 features."""
    calibrate: bool = False
    """Correct its probabilities by validation inside the training rows."""

    needs_one_scale: ClassVar = True

    def fit_scorer(self, training: Dataset, rng: Generator) -> LinearModel:
        with threads.serial_blas():
            return logistic(training, rng, self.penalty)


class BoostedTreesLearner(TableLearner):
    """Gradient boosting that suits itself to the table, and stops when validation says so."""

    kind: str = "boosted-trees"
    rounds: int = Field(1000, ge=1, le=100_000)
    """The most trees for each class."""
    leaves: int | None = Field(None, ge=2, le=255)
    """The most leaves of a tree. By default it grows with the number of rows."""
    rate: float | None = Field(None, gt=0, le=1)
    """The learning rate. By default 0.08, and up to 0.16 for many rows or classes."""

    def fit_calibrated(self, training: Dataset, rng: Generator) -> Calibrated:
        plan = suited_plan(training)
        restraint = plan.restraint._replace(rate=self.rate or plan.restraint.rate)
        plan = plan._replace(leaves=self.leaves or plan.leaves, restraint=restraint)
        parts = inner_parts(training, rng)
        trees, held = boosted_trees(training, parts, plan, self.rounds, self.refit, rng)
        if held is None or not self.splits_its_samples:
            return self.calibrated(training, [trees], None)
        return self.calibrated(training, [trees], (held.rows, [held.scores]))
