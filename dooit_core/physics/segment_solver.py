"""Solves 1/Γₘ = Σₙ pₙ Γₙ Kₘₙ for many liquids at once.

Plain substitution has one mode that scales every Γ, which normalising removes, and a few slow ones that
trade donors against acceptors, which Anderson mixing removes. Newton's method takes the rare rest.
"""

from collections.abc import Callable, Iterator
from copy import copy

import numpy as np

from dooit_core.arrays import Floats, Ints

TOLERANCE = 1e-7
_HISTORY = 4
_MIXING_STEPS = 30
_NEWTON_STEPS = 80
_LONGEST_STEP = 2.0
_VALUES_PER_BLOCK = 40_000  # to stay in the processor's cache
# Over this span at 300 K, four nodes give exp(−E/RT) to about 1e-7, and the strongest bonds to 1e-5.
_SPAN_K = 3.0
_NODES = (1 - np.cos(np.pi * (np.arange(4) + 0.5) / 4)) / 2

MatrixAt = Callable[[float], Floats]


class Block:
    """Rows close in temperature. Where they have many temperatures, their matrices are interpolated."""

    def __init__(self, temperature_K: Floats, matrix_at: MatrixAt) -> None:
        nodes = np.unique(temperature_K)
        if len(nodes) > len(_NODES):
            nodes = nodes[0] + (nodes[-1] - nodes[0]) * _NODES
        self._matrices = np.stack([matrix_at(float(node)) for node in nodes])
        self._lagrange = np.array(
            [
                np.prod(
                    (temperature_K[:, None] - nodes[nodes != node]) / (node - nodes[nodes != node]), axis=1
                )
                for node in nodes
            ]
        )

    def times(self, vectors: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Each vector times its row's matrix. `rows` says which of the block's rows the vectors are."""
        if len(self._matrices) == 1:
            return np.asarray(vectors @ self._matrices[0])
        return np.asarray(np.einsum("kr,krn->rn", self._lagrange[:, rows], vectors @ self._matrices))

    def among(self, givers: Ints, takers: Ints) -> "Block":
        smaller = copy(self)
        smaller._matrices = self._matrices.take(givers, axis=1).take(takers, axis=2)
        return smaller

    def matrix_of(self, row: int) -> Floats:
        return np.tensordot(self._lagrange[:, row], self._matrices, 1)


def blocks(temperature_K: Floats, types: int) -> Iterator[Ints]:
    order = np.argsort(temperature_K, kind="stable")
    ascending, start = temperature_K[order], 0
    while start < len(order):
        # The hydrogen bond's E/RT changes as 1/T³.
        warmest = ascending[start] + _SPAN_K * min(1.0, ascending[start] / 300) ** 3
        stop = min(start + _VALUES_PER_BLOCK // types + 1, int(np.searchsorted(ascending, warmest)))
        yield order[start:stop]
        start = stop


def solve_segments(shares: Floats, temperature_K: Floats, kernel_at: MatrixAt, start: Floats) -> Floats:
    """ln Γ of every type of patch, also of those absent from a row. A row that does not settle is NaN."""
    solved, everything = np.empty_like(shares), np.arange(shares.shape[1])
    # An overflow makes its row NaN, which is how failure is reported.
    with np.errstate(all="ignore"):
        for rows in blocks(temperature_K, shares.shape[1]):
            block, held = Block(temperature_K[rows], kernel_at), shares[rows]
            # Types that no row of the block holds affect nothing, and follow from the rest in one step.
            present = np.flatnonzero(held.any(axis=0))
            held = held.take(present, axis=1)
            held *= np.exp(_mix(held, block.among(present, present), start[rows].take(present, axis=1)))
            solved[rows] = -np.log(block.among(present, everything).times(held))
    return solved


def _mix(all_shares: Floats, block: Block, start: Floats) -> Floats:
    solved = np.full_like(all_shares, np.nan)
    rows, shares, guess = np.arange(len(all_shares)), all_shares, start
    roots = np.sqrt(shares)
    images, residuals = np.empty((2, _HISTORY, *shares.shape))
    products = np.zeros((len(rows), _HISTORY, _HISTORY))
    for step in range(_MIXING_STEPS):
        slot, used = step % _HISTORY, min(step + 1, _HISTORY)
        # Most of COSMO-RS's time is spent here, so each result is written where it will stay.
        image, residual = images[slot], residuals[slot]
        weighted = np.exp(guess, out=residual)
        weighted *= shares
        field = block.times(weighted, rows)
        scale = 0.5 * np.log(np.vecdot(weighted, field))[:, None]
        np.subtract(scale, np.log(field, out=field), out=image)
        np.subtract(image, guess, out=residual)
        residual += scale
        residual *= roots

        products[:, slot, :used] = products[:, :used, slot] = np.vecdot(residuals[:used], residual).T
        done = ~(products[:, slot, slot] > TOLERANCE**2)
        # Dropping finished rows copies the history, so it waits until they are many.
        if np.count_nonzero(done) > 0.4 * len(rows) or step == _MIXING_STEPS - 1:
            solved[rows[done]] = image[done]
            if done.all():
                break
            rows, shares, roots = rows[~done], shares[~done], roots[~done]
            images, residuals, products = images[:, ~done], residuals[:, ~done], products[~done]
        if step:
            guess = (_least_residual(products[:, :used, :used]) @ images[:used].transpose(1, 0, 2))[:, 0]
        else:
            guess = images[0]
    for row in np.flatnonzero(~np.isfinite(solved.sum(axis=1))):
        solved[row] = _newton(all_shares[row], block.matrix_of(int(row)))
    return solved


def _least_residual(products: Floats) -> Floats:
    """Weights that sum to 1 and combine the last residuals into the smallest."""
    count = products.shape[1]
    regular = np.where(products < 1e100, products, 0.0)
    diagonal = np.einsum("rii->ri", regular)
    diagonal += 1e-9 * diagonal + 1e-40
    weights = np.linalg.solve(regular, np.ones((count, 1))).transpose(0, 2, 1)
    return np.asarray(weights / weights.sum(axis=2, keepdims=True))


def _newton(shares: Floats, kernel: Floats) -> Floats:
    present = shares > 0
    weighted_kernel = kernel[:, present] * shares[present]
    inner = weighted_kernel[present]
    guess = -0.5 * np.log(inner.sum(axis=1))
    for _ in range(_NEWTON_STEPS):
        partners = inner * np.exp(guess)
        field = partners.sum(axis=1)
        residual = guess + np.log(field)
        if np.abs(residual).max(initial=0.0) < TOLERANCE:
            return np.asarray(-np.log(weighted_kernel @ np.exp(guess)))
        change = np.linalg.solve((1 + 1e-10) * np.eye(len(guess)) + partners / field[:, None], residual)
        guess -= change / max(1.0, np.abs(change).max() / _LONGEST_STEP)
    return np.full(len(shares), np.nan)
