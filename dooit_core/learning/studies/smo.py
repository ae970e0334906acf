"""The ν-SVR dual, solved by sequential minimal optimisation on a kernel matrix that folds share.

    minimise ½ βᵀKβ − yᵀβ,  β = β⁺ + β⁻,  0 ≤ β⁺ ≤ C,  −C ≤ β⁻ ≤ 0,  Σβ⁺ = −Σβ⁻ = Cνn/2

The problem, the choice of pairs and the stopping rule are LIBSVM's, so the answer is scikit-learn's. The
speed comes from the layout: the variables that can still move are copied to a small dense block, on
which every loop is branch-free single precision, and so compiles to vector instructions.
Compiled functions use plain loops, since Numba takes several times as long over array expressions.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dooit_core.arrays import Floats, Ints

Singles = NDArray[np.float32]

_BARRED = np.float32(1e30)
_ZERO = np.float32(0.0)
_LEAST_CURVATURE = np.float32(1e-7)
_STEPS_PER_VARIABLE = 20


def solve(
    kernel: Singles, rows: Ints, target: Floats, cost: float, nu: float, tolerance: float, most_steps: int
) -> tuple[Floats, Floats, float]:
    """Fits `target[rows]`, for a kernel whose diagonal is 1.

    Returns the coefficients of `rows`, the fitted value of every row of the kernel, and the intercept.
    A fit that uses up `most_steps` is returned as it stands: feasible, but short of the optimum.
    """
    upper = np.clip(cost * nu * len(rows) / 2 - cost * np.arange(len(rows)), 0.0, cost)
    halves, fitted = np.array([upper, -upper]), np.zeros(len(kernel))
    middles = _descend(kernel, rows, target, halves, fitted, cost, tolerance, most_steps)
    gradient, intercept = fitted[rows] - target[rows], 0.0
    for half, floor, middle in zip(halves, (0.0, -cost), middles, strict=True):
        free = gradient[(half > floor) & (half < floor + cost)]
        intercept -= float(free.mean() if len(free) else middle) / 2
    return halves[0] + halves[1], fitted + intercept, intercept


@njit(cache=True, nogil=True)
def _descend(
    kernel: Singles,
    rows: Ints,
    target: Floats,
    halves: Floats,
    fitted: Floats,
    cost: float,
    tolerance: float,
    most_steps: int,
) -> Floats:
    """Updates `halves` (β⁺ and β⁻) and `fitted`. Returns the middle of each half's range of gradients."""
    most = 2 * len(rows)
    places, active = np.empty(most, dtype=np.intp), np.empty(most, dtype=np.intp)
    gradient, values, middles = np.empty(most, dtype=np.float32), np.empty(most), np.empty(2)
    steps = 0
    while True:
        gap, size = -np.inf, 0
        for side in range(2):
            floor, lowest, highest, split = -cost * side, np.inf, -np.inf, size
            for place, row in enumerate(rows):
                slope, value = fitted[row] - target[row], halves[side, place]
                lowest = min(lowest, slope if value < floor + cost else np.inf)
                highest = max(highest, slope if value > floor else -np.inf)
            gap, middles[side] = max(gap, highest - lowest), (lowest + highest) / 2
            # All variables can move but those that the gradient presses against their bound.
            for place, row in enumerate(rows):
                slope, value = fitted[row] - target[row], halves[side, place]
                push = middles[side] - slope
                if not ((value <= floor and push < 0) or (value >= floor + cost and push > 0)):
                    places[size], active[size], gradient[size], values[size] = place, row, slope, value
                    size += 1
        if gap < tolerance or steps >= most_steps:
            return middles
        goal = max(0.9 * tolerance, 0.3 * gap)
        steps += _improve(kernel, active[:size], gradient[:size], values[:size], split, cost, goal)
        for at in range(size):
            half, similarity = halves[int(at >= split)], kernel[active[at]]
            change, half[places[at]] = values[at] - half[places[at]], values[at]
            if change:
                for other in range(len(fitted)):
                    fitted[other] += change * similarity[other]


@njit(cache=True, error_model="numpy")
def _improve(
    kernel: Singles, rows: Ints, gradient: Singles, values: Floats, split: int, cost: float, goal: float
) -> int:
    """Moves pairs of `values`, both before `split` (β⁺) or both after it (β⁻). Returns the step count."""
    size = len(rows)
    block = np.empty((size, size), dtype=np.float32)
    copied = np.zeros(size, dtype=np.bool_)
    columns = rows.astype(np.uint32)
    floor, cannot_rise, cannot_fall = np.empty(size), np.empty_like(gradient), np.empty_like(gradient)
    for place in range(size):
        floor[place] = 0.0 if place < split else -cost
        cannot_rise[place] = _ZERO if values[place] < floor[place] + cost else _BARRED
        cannot_fall[place] = _ZERO if values[place] > floor[place] else _BARRED
    starts, ends = (0, split), (split, size)
    settled = 0
    for step in range(_STEPS_PER_VARIABLE * size):
        start, end = starts[step & 1], ends[step & 1]
        if end - start < 2:
            settled += 1
            continue
        rising = start + _least(gradient, cannot_rise, start, end)
        _copy_row(block, copied, kernel, columns, rising)
        falling, gap = _partner(gradient, cannot_fall, block, rising, start, end)
        if gap < goal or cannot_rise[rising]:
            settled += 1
            if settled >= 2:
                return step + 1
            continue
        settled = 0
        _copy_row(block, copied, kernel, columns, falling)
        curvature = 2.0 * max(1.0 - block[rising, falling], _LEAST_CURVATURE)
        headroom, legroom = floor[rising] + cost - values[rising], values[falling] - floor[falling]
        move = min((gradient[falling] - gradient[rising]) / curvature, headroom, legroom)
        values[rising] = floor[rising] + cost if move == headroom else values[rising] + move
        values[falling] = floor[falling] if move == legroom else values[falling] - move
        cannot_rise[rising], cannot_fall[rising] = _BARRED if move == headroom else _ZERO, _ZERO
        cannot_fall[falling], cannot_rise[falling] = _BARRED if move == legroom else _ZERO, _ZERO
        amount = np.float32(move)
        for place in range(size):
            gradient[place] += amount * (block[rising, place] - block[falling, place])
    return _STEPS_PER_VARIABLE * size


@njit(inline="always")
def _copy_row(block: Singles, copied: NDArray[np.bool_], kernel: Singles, columns: NDArray, row: int) -> None:
    if not copied[row]:
        copied[row] = True
        for place in range(len(columns)):
            block[row, place] = kernel[columns[row], columns[place]]


# A search for the position of an extreme does not vectorise, but an integer maximum does. So these two
# put the value's bits in the high half of an integer and its position in the low half.


@njit(inline="always")
def _least(gradient: Singles, barred: Singles, start: int, end: int) -> int:
    best = np.int64(2**63 - 1)
    for place in range(end - start):
        at = np.uint64(start + place)
        bits = np.int64(np.float32(gradient[at] + barred[at]).view(np.int32))
        ordered = bits ^ ((bits >> 31) & 0x7FFFFFFF)  # negative floats sort backwards as integers
        best = min(best, (ordered << 32) | place)
    return int(best & 0xFFFFFFFF)


@njit(inline="always", error_model="numpy")
def _partner(
    gradient: Singles, barred: Singles, block: Singles, rising: int, start: int, end: int
) -> tuple[int, float]:
    """The variable whose fall would lower the objective most, and the largest gradient difference."""
    best, widest = np.int64(0), np.int32(0)
    base = gradient[rising]
    for place in range(end - start):
        at = np.uint64(start + place)
        slope = max(gradient[at] - barred[at] - base, _ZERO)
        gain = slope * slope / max(np.float32(1.0) - block[rising, at], _LEAST_CURVATURE)
        best = max(best, (np.int64(np.float32(gain).view(np.int32)) << 32) | place)
        widest = max(widest, np.float32(slope).view(np.int32))
    return start + int(best & 0xFFFFFFFF), float(np.int32(widest).view(np.float32))
