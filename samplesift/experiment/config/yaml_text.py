"""YAML read as plain mappings, lists and text. The schema gives the text its types."""

from pathlib import Path
from typing import Any

import yaml

from samplesift.errors import InputError, reading

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
"""Counted with aliases expanded, which also bounds a file of aliases of aliases."""
MAX_DEPTH = 20

Place = tuple[str | int, ...]

_HINT = "Indent with spaces, and put single quotes round text with {, [, *, #, : or \\ in it."


class Document:
    """A parsed `tree`, and the line on which each of its values stands."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines: dict[Place, int] = {}
        self._values = 0
        try:
            self._check_depth(text)
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            line = f", line {mark.line + 1}" if mark else ""
            problem = getattr(error, "problem", None) or str(error).splitlines()[0]
            raise InputError(f"{name}{line}: not valid YAML ({problem}). {_HINT}") from None
        self.tree = None if node is None else self._build(node, ())

    @classmethod
    def read(cls, path: Path) -> "Document":
        remedy = "Check the path, and that the file is YAML saved as UTF-8."
        with reading(path, remedy):
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of 1 MiB for YAML. {remedy}")
            text = path.read_text(encoding="utf-8-sig")
        return cls(text, str(path))

    def where(self, place: Place) -> str:
        """The file, and the line of the value at `place` or of the nearest that holds it."""
        known = (place[:end] for end in range(len(place), 0, -1) if place[:end] in self.lines)
        return next((f"{self.name}, line {self.lines[found]}" for found in known), self.name)

    def _check_depth(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._too_large()

    def _too_large(self) -> InputError:
        return InputError(
            f"{self.name}: past the limits of {MAX_VALUES:,} values and {MAX_DEPTH} levels, with "
            "aliases expanded. Look for an alias that repeats other aliases or itself."
        )

    def _build(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self._too_large()
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*place, i)) for i, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{self.name}, line {line}: a key must be plain text. {_HINT}")
            if key.value in own:
                raise InputError(f"{self.name}, line {line}: '{key.value}' is repeated. Keep one.")
            self.lines[(*place, key.value)] = line
            built = self._build(value, (*place, key.value))
            if key.value == "<<" and isinstance(built, dict):
                merged |= built
            else:
                own[key.value] = built
        return merged | own
