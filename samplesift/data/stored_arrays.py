"""Records of arrays that declare their shapes, so that a stored one is checked before any kernel
indexes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, cast

import numpy as np


def array(dtypes: str, *axes: str) -> Any:
    """Declare a field's allowed types and its axes. Axes of one name must have one length."""
    return field(metadata={"dtypes": dtypes.split(), "axes": axes})


def record() -> Any:
    """Declare a field that is itself a record, where it has to follow the arrays that size it."""
    return field()


@dataclass(frozen=True)
class Arrays:
    """Every field is an `array` or another such record."""

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        flat: dict[str, np.ndarray] = {}
        for name in (declared.name for declared in fields(self)):
            value = getattr(self, name)
            nested = isinstance(value, Arrays)
            flat |= value.to_arrays(f"{prefix}{name}.") if nested else {prefix + name: value}
        return flat

    @classmethod
    def from_arrays(
        cls, flat: Mapping[str, np.ndarray], sizes: dict[str, int], prefix: str = ""
    ) -> Self:
        """Raise ValueError unless everything fits. `sizes` gains the length of each axis."""
        values: dict[str, Any] = {}
        for declared in fields(cls):
            key = prefix + declared.name
            if not declared.metadata:
                record = cast(type[Arrays], declared.type)
                values[declared.name] = record.from_arrays(flat, sizes, f"{key}.")
                continue
            if key not in flat:
                raise ValueError(f"'{key}' is missing")
            value, axes = flat[key], declared.metadata["axes"]
            if (
                value.dtype not in declared.metadata["dtypes"]
                or value.ndim != len(axes)
                or value.shape != tuple(map(sizes.setdefault, axes, value.shape))
                or not np.isfinite(value).all()
            ):
                raise ValueError(f"'{key}' has the wrong type, shape or values")
            values[declared.name] = np.require(value, requirements="C")
        loaded = cls(**values)
        if not loaded.is_sound(sizes):
            raise ValueError(f"the arrays of {cls.__name__} do not fit together")
        return loaded

    def is_sound(self, sizes: dict[str, int]) -> bool:
        """Whatever else must hold, beyond types and shapes."""
        return True
