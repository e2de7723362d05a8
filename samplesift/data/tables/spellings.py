"""Columns of classes, in which `Yes` and `yes`, or `1` and `1.0`, are one class."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from samplesift.data.tables.frame import Frame, listing, quote
from samplesift.errors import InputError

MISSING = {"", "?", "<null>", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}

_NUMBER = re.compile(r"[+-]?[0-9]{1,25}([.,][0-9]{0,25})?([eE][+-][0-9]{1,2})?")
_LONGEST_CLASS = 200
_INVISIBLE = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")


def distinct(cells: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """A column's different cells as tidy text, and which of them each row holds."""
    encoded = cells.dictionary_encode().combine_chunks()
    texts = [_tidy(text) for text in encoded.dictionary.cast(pa.string()).to_pylist()]
    codes = encoded.indices.cast(pa.int64()).fill_null(len(texts)).to_numpy()
    return texts + [""] * bool(encoded.null_count), codes


def _tidy(cell: str) -> str:
    text = " ".join(cell.translate(_INVISIBLE).split())
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def meaning(text: str) -> str:
    """What stays the same however a class is spelled."""
    plain = normalize("NFKC", text).replace("−", "-").strip()
    if _NUMBER.fullmatch(plain) and not re.fullmatch(r".*[1-9].*,[0-9]{3}", plain):
        return f"{Decimal(plain.replace(',', '.')).normalize() + 0:f}"
    return plain.casefold().removesuffix(".") or plain


def read_classes(frame: Frame, name: str) -> pd.Categorical:
    """A column as categories in sorted order, each under its commonest spelling."""
    texts, codes = distinct(frame.columns[name])
    counts = np.bincount(codes, minlength=len(texts))
    missing = {"", "?", "<null>"} if name in frame.categorical else MISSING
    uses: Counter[str] = Counter()
    for text, count in zip(texts, counts.tolist(), strict=True):
        uses[text] += count * (text not in missing)
    meanings = {text: meaning(text) for text, count in uses.most_common() if count}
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
    names = [_shown(spellings[key][0], key) for key in ordered]
    recoded = np.array([position.get(text, -1) for text in texts])[codes]
    return pd.Categorical.from_codes(recoded, pd.Index(names, dtype=str))


def as_strings(frame: Frame, name: str, values: pd.Categorical) -> np.ndarray:
    """Classes as a NumPy string array, in which every row takes the room of the longest."""
    if (long := (values.categories.str.len() > _LONGEST_CLASS)[values.codes]).any():
        raise InputError(
            f"{frame.place(int(long.argmax()), name)}: over {_LONGEST_CLASS} characters, which is "
            "too long for a name. Check that this is the right column."
        )
    return np.array(values.categories, dtype=str)[values.codes]


def _natural_order(key: str) -> tuple[float, str]:
    return (float(key) if _NUMBER.fullmatch(key) and "," not in key else np.inf, key)


def _shown(text: str, key: str) -> str:
    """1.0 is shown as 1, so that files from different programs agree."""
    return key if key.lstrip("-").isdecimal() and not text.lstrip("+-").isdecimal() else text
