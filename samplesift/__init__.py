"""Find the training samples that matter.

The estimators load on first use, so that the command line starts without numba or scikit-learn.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "DirectionalFeatures": "api.transformers",
    "GradientFeatures": "api.transformers",
    "TemplateClassifier": "api.recognisers",
    "MQDFClassifier": "api.recognisers",
    "ConfidenceSelector": "api.selector",
    "SBALClassifier": "api.imbalanced",
    "SplitBoostClassifier": "api.imbalanced",
    "EasyEnsembleClassifier": "api.imbalanced",
    "SMOTEBoostClassifier": "api.imbalanced",
    "BlendClassifier": "api.imbalanced",
    "CNNClassifier": "api.network",
    "audit": "api.auditing",
    "query": "api.querying",
    "load_model": "api.stored",
    "save_model": "api.stored",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'samplesift' has no attribute {name!r}")
    return getattr(import_module(f"samplesift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
