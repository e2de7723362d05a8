"""What every section of a config shares.

YAML scalars reach the schema as text and take their type from it, so `positive: no` is the label
"no" and `1e-3` is a number.
"""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from samplesift.errors import InputError, suggest

T = TypeVar("T")


class Section(BaseModel):
    """A mapping with known keys. A key left empty takes its default."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @classmethod
    def checked(cls, **settings: Any) -> Self:
        """From a Python caller's arguments, with an `InputError` for the first that is wrong."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise InputError(f"{key}: {explain(fault)}" if key else explain(fault)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(key, cls.model_fields)}")
        return {key: value for key, value in given.items() if value is not None}


def explain(fault: Any) -> str:
    """One of pydantic's errors in our words."""
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return "this key is required. Add it."
    if fault["type"] in ("model_type", "dict_type"):
        return "expected keys and values, as in {key: value}, with a space after each colon."
    return f"{fault['msg'].replace('Input should', 'it must')}, not {fault['input']!r:.60}."


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, whose brackets may be left off a single item."""

Fraction = Annotated[float, Field(ge=0, le=1)]

AnyCase = BeforeValidator(lambda given: given.lower() if isinstance(given, str) else given)
"""Marks a choice of names that may be typed in any letter case."""
