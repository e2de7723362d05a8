"""Columns of classes, in which `Yes` and `yes`, or `1` and `1.0`, are one class."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from samplesift.data.tables.frame import Frame, listing, quote
from samplesift.errors import InputError

BLANK = {"", "?", "<null>"}
MISSING = BLANK | {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
TRUTH = dict.fromkeys(["1", "true", "t", "yes", "y"], "1")
TRUTH |= dict.fromkeys(["0", "false", "f", "no", "n"], "0")

_NUMBER = re.compile(r"[+-]?[0-9]{1,25}([.,][0-9]{0,25})?([eE][+-][0-9]{1,2})?")
_CODE = re.compile(r"0[0-9]+|[0-9]+\.[0-9]*[1-9]0+")  # 01 need not be 1, nor 1.10 be 1.1
_LONGEST_CLASS = 200
_INVISIBLE = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")


def distinct(cells: pa.ChunkedArray | pa.Array, tidy: bool = True) -> tuple[list[str], np.ndarray]:
    """A column's different cells as tidy text, and which of them each row holds."""
    encoded = pa.chunked_array(cells).dictionary_encode().combine_chunks()
    stored = encoded.dictionary.cast(pa.string()).fill_null("").to_pylist()
    texts = [*map(_tidy, stored)] if tidy else stored
    codes = encoded.indices.cast(pa.int64()).fill_null(len(texts)).to_numpy()
    return texts + [""] * bool(encoded.null_count), codes


def _tidy(cell: str) -> str:
    text = " ".join(
        (cell if cell.isascii() else normalize("NFC", cell.translate(_INVISIBLE))).split()
    )
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def meaning(text: str) -> str:
    """What stays the same however a class is spelled."""
    plain = normalize("NFKC", text).replace("−", "-").strip()
    if _NUMBER.fullmatch(plain) and not re.fullmatch(r".*[1-9].*,[0-9]{3}", plain):
        return f"{Decimal(plain.replace(',', '.')).normalize() + 0:f}"
    return plain.casefold().removesuffix(".") or plain


def positions_among(texts: list[str], known: list[str]) -> list[int]:
    """Where each text is among the known ones, however it is spelled; -1 where it is not."""
    exact = {text: place for place, text in enumerate(known)}
    if exact.keys() >= set(texts):
        return [exact[text] for text in texts]
    meanings = [meaning(text) for text in known]
    uses = Counter(meanings)
    alike = {key: place for place, key in enumerate(meanings) if uses[key] == 1}
    if len(known) == 2 and {TRUTH.get(key) for key in meanings} == {"0", "1"}:
        truths = [TRUTH[key] for key in meanings]
        alike = {word: truths.index(truth) for word, truth in TRUTH.items()}
    return [exact.get(text, alike.get(meaning(text), -1)) for text in texts]


def read_classes(frame: Frame, name: str, merge: bool = True) -> tuple[list[str], np.ndarray]:
    """A column's classes, sorted and in their commonest spelling, and each row's; -1 for none."""
    texts, codes = distinct(frame.columns[name], tidy=name not in frame.declared)
    counts = np.bincount(codes, minlength=len(texts))
    missing = {""} if name in frame.declared else BLANK if name in frame.categorical else MISSING
    uses: Counter[str] = Counter()
    for text, count in zip(texts, counts.tolist(), strict=True):
        if count and text not in missing:
            uses[text] += count
    merge = merge and name not in frame.declared
    meanings = {
        text: meaning(text) if merge and not _CODE.fullmatch(text) else text
        for text, _ in uses.most_common()
    }
    two_classes = len(set(meanings.values())) == 2
    spellings = defaultdict(list)
    for text, key in meanings.items():
        # Case tells short codes apart: the letters A and a, the genotypes Aa and aa.
        cased = key.isalpha() and len(key) <= 2 and key != "no" and not two_classes
        spellings[text if cased else key].append(text)
    if merged := [" = ".join(map(quote, same)) for same in spellings.values() if len(same) > 1]:
        frame.notice(f"in column '{name}', took {listing(merged, 4)}.")
    ordered = sorted(spellings, key=_natural_order)
    position = {text: index for index, key in enumerate(ordered) for text in spellings[key]}
    recoded = np.array([position.get(text, -1) for text in texts])[codes]
    return [_shown(spellings[key][0], key) for key in ordered], recoded


def as_strings(frame: Frame, name: str, classes: list[str], codes: np.ndarray) -> np.ndarray:
    """Classes as a NumPy string array, in which every row takes the room of the longest."""
    if (long := np.array([len(text) > _LONGEST_CLASS for text in [*classes, ""]])[codes]).any():
        raise InputError(
            f"{frame.place(int(long.argmax()), name)}: over {_LONGEST_CLASS} characters, which is "
            "too long for a name. Check that this is the right column."
        )
    return np.array([*classes, ""])[codes]


def _natural_order(key: str) -> tuple[float, str]:
    return (float(key) if _NUMBER.fullmatch(key) and "," not in key else np.inf, key)


def _shown(text: str, key: str) -> str:
    """1.0 is shown as 1, so that files from different programs agree."""
    return key if key.lstrip("-").isdecimal() and not text.lstrip("+-").isdecimal() else text
