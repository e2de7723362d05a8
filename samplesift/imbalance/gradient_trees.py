"""The kernels of gradient boosting: sampling rows, growing a tree leaf by leaf, and applying it.

A *tally* packs two fixed-point sums into one integer, gradients above bit 32 and curvatures below.
One addition updates both, and histograms subtract without rounding.

A tree is a list of splits, each a row of (leaf, feature, code). Split i moves those rows of `leaf`
whose code exceeds `code` to a new leaf, number i + 1. Leaf `UNUSED` marks the end.
"""

from typing import NamedTuple

import numpy as np

from samplesift.kernels.jit import kernel

UNUSED = 255

_LOW = (1 << 32) - 1
_BLOCK = 2048
_per_node = kernel(_nrt=False)  # allocates nothing, so need not count references to its arrays


class Codes(NamedTuple):
    """Binned rows in two layouts: by column to divide them, and by row to count them."""

    columns: np.ndarray
    """(features, rows) bytes."""
    starts: np.ndarray
    """Feature f owns the histogram's bins from `starts[f]` up to `starts[f + 1]`."""
    commonest: np.ndarray
    """Each feature's fullest bin. It is never counted: it holds what the others leave."""
    firsts: np.ndarray
    """Row i is in the bins `entries[firsts[i] : firsts[i + 1]]`, and else in the commonest."""
    entries: np.ndarray


class Restraint(NamedTuple):
    """What keeps a tree from fitting noise."""

    rate: float
    """The share of each leaf's Newton step that is taken."""
    penalty: float
    """Added to each leaf's curvature."""
    least_curvature: float
    """No leaf has less."""
    row_share: float
    """At most about this share of the rows is drawn for a tree."""
    most_rows: float
    """Nor many more than this number."""
    column_share: float
    """The chance that a leaf tries a feature."""
    cut_noise: float
    """The chance that it tries one random cut of that feature, and not all."""


def lay_out(codes: np.ndarray, starts: np.ndarray) -> Codes:
    """From each row's code within each feature."""
    columns = np.ascontiguousarray(codes.T, np.uint8)
    counts = _count(columns)
    commonest = counts.argmax(axis=1)
    firsts = np.empty(len(codes) + 1, np.uint64)
    entries = np.empty(codes.size - counts.max(axis=1).sum() + 1, np.uint32)
    _list_entries(codes, starts, commonest, firsts, entries)
    return Codes(columns, starts, starts[:-1] + commonest, firsts, entries)


@kernel
def _count(columns: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(columns), 256), np.int64)
    for feature in range(len(columns)):
        for code in columns[feature]:
            counts[feature, code] += 1
    return counts


@kernel
def _list_entries(
    codes: np.ndarray,
    starts: np.ndarray,
    commonest: np.ndarray,
    firsts: np.ndarray,
    entries: np.ndarray,
) -> None:
    used = firsts[0] = np.uint64(0)
    for row in range(len(codes)):
        for feature in range(codes.shape[1]):
            entries[used] = starts[feature] + codes[row, feature]
            used += np.uint64(codes[row, feature] != commonest[feature])
        firsts[row + 1] = used


@kernel(inline="always")
def _uniform(seed: int, index: int) -> np.float32:
    """A number from 0 to 1 that only its arguments decide, by MurmurHash3's last step."""
    bits = np.uint32(np.uint32(seed) + np.uint32(index) * np.uint32(0x9E3779B9))
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(16)) * np.uint32(0x85EBCA6B))
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(13)) * np.uint32(0xC2B2AE35))
    return np.float32(np.int32(bits >> np.uint32(8))) * np.float32(2.0**-24)


@kernel(fastmath={"reassoc"})
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    return total


@kernel
def draw_rows(
    chances: np.ndarray,
    hits: np.ndarray,
    weights: np.ndarray,
    restraint: Restraint,
    seed: int,
    tallies: np.ndarray,
) -> tuple[np.ndarray, float]:
    """Draw rows by how much they can still teach, and weigh each by the inverse of its chance.

    `chances` are the model's probabilities of one class, and `hits` marks that class. Returns the
    rows, whose `tallies` are filled in, and what one unit of a tally stands for.
    """
    count, one = len(chances), np.float32(1)
    needs = np.empty(count, np.float32)
    for row in range(count):
        chance = chances[row]
        needs[row] = weights[row] * (abs(chance - np.float32(hits[row])) + chance * (one - chance))
    total, share = _sum(needs) + 1e-20, np.float32(restraint.row_share)
    scale = np.float32(min(count, restraint.most_rows) / total)
    is_drawn = np.empty(count, np.bool_)
    for row in range(count):
        needs[row] = share * min(one, scale * needs[row])
        is_drawn[row] = _uniform(seed, row) + np.float32(2.0**-20) < needs[row]
    rows, drawn = np.empty(count + 1, np.uint32), np.uint64(0)
    for row in range(count):
        rows[drawn] = row
        drawn += np.uint64(is_drawn[row])
    # No row adds more than its own need or 1 / scale, so no sum of tallies leaves its 31 bits.
    unit = (total + drawn / scale) / share / 2.0**30
    per_unit = np.float32(1 / unit)
    for row in rows[:drawn]:
        chance, weight = chances[row], per_unit * weights[row] / needs[row]
        gradient, curvature = chance - np.float32(hits[row]), chance * (one - chance)
        tallies[row] = (np.int64(weight * gradient) << 32) + np.int64(weight * curvature)
    return rows[:drawn], unit


@kernel
def grow_tree(
    codes: Codes,
    rows: np.ndarray,
    tallies: np.ndarray,
    unit: float,
    restraint: Restraint,
    seed: int,
    splits: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill in `splits` and the leaves' `values`, always splitting the leaf that gains most."""
    leaves, penalty = len(values), restraint.penalty / unit
    histograms = np.empty((leaves, codes.starts[-1]), np.int64)
    spans, totals = np.empty((leaves, 2), np.int64), np.zeros(leaves, np.int64)
    gains, cuts = np.zeros(leaves), np.empty((leaves, 2), np.int64)
    moved_rows = np.empty(len(rows) + 1, np.uint32)
    spans[0, 0], spans[0, 1] = 0, len(rows)
    totals[0] = _fill(codes, rows, tallies, histograms[0])
    leaf = 0
    for new in range(leaves):
        if new:
            leaf = int(gains.argmax())
            if gains[leaf] <= 0:
                splits[new - 1 :, 0] = UNUSED
                break
            feature, code = cuts[leaf, 0], cuts[leaf, 1]
            splits[new - 1, 0], splits[new - 1, 1], splits[new - 1, 2] = leaf, feature, code
            start, stop = spans[leaf, 0], spans[leaf, 1]
            middle = start + _divide(rows[start:stop], codes.columns[feature], code, moved_rows)
            spans[leaf, 1], spans[new, 0], spans[new, 1] = middle, middle, stop
            new_is_smaller = stop - middle <= middle - start
            smaller = rows[middle:stop] if new_is_smaller else rows[start:middle]
            counted = _fill(codes, smaller, tallies, histograms[new])
            totals[new] = counted if new_is_smaller else totals[leaf] - counted
            totals[leaf] -= totals[new]
            _subtract(histograms[leaf], histograms[new], new_is_smaller)
        for side in range(min(new + 1, 2) if new + 1 < leaves else 0):
            at = leaf if side else new
            gains[at], cuts[at, 0], cuts[at, 1] = _best_cut(
                codes.starts, histograms[at], totals[at], unit, restraint, seed + 2 * new + side
            )
    for leaf in range(leaves):
        values[leaf] = -restraint.rate * (totals[leaf] >> 32) / ((totals[leaf] & _LOW) + penalty)


@_per_node
def _fill(codes: Codes, rows: np.ndarray, tallies: np.ndarray, histogram: np.ndarray) -> int:
    """Count `rows` into `histogram`, and return their total."""
    firsts, entries, starts, total = codes.firsts, codes.entries, codes.starts, 0
    for index in range(len(histogram)):
        histogram[index] = 0
    for row in rows:
        tally = tallies[row]
        total += tally
        for entry in range(firsts[row], firsts[row + np.uint64(1)]):
            histogram[entries[entry]] += tally
    for feature in range(len(starts) - 1):
        rest = total
        for place in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
            rest -= histogram[place]
        histogram[codes.commonest[feature]] = rest
    return total


@_per_node
def _subtract(whole: np.ndarray, counted: np.ndarray, counted_stays: bool) -> None:
    """Leave the rest in `whole`; or else the rest in `counted`, and what was counted in `whole`."""
    for index in range(len(whole)):
        part, rest = counted[index], whole[index] - counted[index]
        whole[index], counted[index] = (rest, part) if counted_stays else (part, rest)


@_per_node
def _divide(rows: np.ndarray, column: np.ndarray, code: int, moved_rows: np.ndarray) -> np.int64:
    """Put the rows whose code is at most `code` first, in order and without branching."""
    stayed = moved = np.uint64(0)
    for index in range(len(rows)):
        rows[stayed] = moved_rows[moved] = row = rows[index]
        stayed += np.uint64(column[row] <= code)
        moved += np.uint64(column[row] > code)
    for place in range(moved):
        rows[stayed + place] = moved_rows[place]
    return np.int64(stayed)


@_per_node
def _best_cut(
    starts: np.ndarray,
    histogram: np.ndarray,
    total: int,
    unit: float,
    restraint: Restraint,
    seed: int,
) -> tuple[float, int, np.int64]:
    """The gain, feature and last code on the left of the cut that lowers the loss most."""
    penalty, least = restraint.penalty / unit, max(1.0, restraint.least_curvature / unit)
    gradient, curvature = float(total >> 32), float(total & _LOW)
    best = unsplit = gradient * gradient / (curvature + penalty) * (1 + 1e-9)
    best_feature, best_code = 0, np.int64(0)
    for feature in range(len(starts) - 1 if curvature >= 2 * least else 0):
        if _uniform(seed * 1_000_003, 3 * feature) >= restraint.column_share:
            continue
        first, last = np.uint64(starts[feature]), np.uint64(starts[feature + 1] - 1)
        left, begin = 0, first
        if last > first and _uniform(seed * 1_000_003, 3 * feature + 1) < restraint.cut_noise:
            begin += np.uint64(_uniform(seed * 1_000_003, 3 * feature + 2) * (last - first))
            last = begin + np.uint64(1)
            for index in range(first, begin):
                left += histogram[index]
        for index in range(begin, last):
            left += histogram[index]
            left_gradient, left_curvature = float(left >> 32), float(left & _LOW)
            right_gradient, right_curvature = gradient - left_gradient, curvature - left_curvature
            # The gain is the sum over both sides of gradient^2 / (curvature + penalty).
            below, above = left_curvature + penalty, right_curvature + penalty
            gain = left_gradient * left_gradient * above + right_gradient * right_gradient * below
            if gain > best * below * above and min(left_curvature, right_curvature) >= least:
                best, best_feature, best_code = gain / (below * above), feature, np.int64(index)
    return best - unsplit, best_feature, best_code - starts[best_feature]


@kernel
def add_trees(
    columns: np.ndarray, splits: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    """Add each tree's output to `sums`. A split is put to a whole block of rows at once."""
    leaves = np.empty(_BLOCK, np.uint8)
    for first in range(0, len(sums), _BLOCK):
        block = sums[first : first + _BLOCK]
        for tree in range(len(splits)):
            leaves[: len(block)] = 0
            for split in range(splits.shape[1]):
                leaf, code = np.uint8(splits[tree, split, 0]), np.uint8(splits[tree, split, 2])
                if leaf == UNUSED:
                    break
                column, new = columns[splits[tree, split, 1], first:], np.uint8(split + 1)
                for row in range(len(block)):
                    moves = (leaves[row] == leaf) & (column[row] > code)
                    leaves[row] = new if moves else leaves[row]
            for row in range(len(block)):
                block[row] += values[tree, leaves[row]]


@kernel
def boost_class(
    codes: Codes,
    chances: np.ndarray,
    hits: np.ndarray,
    weights: np.ndarray,
    restraint: Restraint,
    seed: int,
    splits: np.ndarray,
    values: np.ndarray,
    log_odds: np.ndarray,
) -> None:
    """Grow one class's next tree into `splits[0]` and `values[0]`, and add it to `log_odds`."""
    tallies = np.empty(len(chances), np.int64)
    rows, unit = draw_rows(chances, hits, weights, restraint, seed, tallies)
    grow_tree(codes, rows, tallies, unit, restraint, seed, splits[0], values[0])
    add_trees(codes.columns, splits, values, log_odds)
