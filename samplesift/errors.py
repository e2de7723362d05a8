"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, get_args


class InputError(ValueError):
    """Bad input or usage. The message says what is wrong, where, and what to do about it."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the known word nearest to a mistyped one, or lists the known ones."""
    words = list(known)
    if nearest := get_close_matches(word.lower(), words, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(words[:20])}{', ...' if len(words) > 20 else ''}."


def check_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value that the `Literal` type `choices` does not list."""
    if value not in get_args(choices):
        raise InputError(f"Unknown {name} '{value}'. {suggest(str(value), get_args(choices))}")


@contextmanager
def reading(name: object, remedy: str = "") -> Iterator[None]:
    """Turn whatever a library's parser raises on a damaged file into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # parsers document no closed set of exceptions
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{name}: cannot be read ({cause}). {remedy}".strip()) from error


def check_format(name: object, found: object, newest: int) -> None:
    """Refuse a stored format that this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise InputError(f"{name}: has no valid format version. Make the file again.")
    if found > newest:
        raise InputError(
            f"{name}: has format {found}, but this samplesift reads up to {newest}. Upgrade it."
        )
