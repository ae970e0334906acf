"""A solute in one neat solvent: log molality at 25 °C, and its slope with warmth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dooit_core.arrays import Floats, Ints
from dooit_core.learning.builtin.encoding import Components, Solutes
from dooit_core.learning.builtin.kernels import Array, Parameters, matern, relevance
from dooit_core.learning.builtin.series import looked_up
from dooit_core.learning.builtin.structure import similarity
from dooit_core.trees import Trees

# log10 per kelvin of melting point that the structure did not foretell, as in Walden's rule. The effect
# levels off, since the largest surprises are often a decomposition, or the value of another solid form.
MELTING_EFFECT = -0.01
LARGEST_MELTING_SURPRISE_K = 100.0
# The solubility files flatter the least soluble drugs in water, which the aqueous set does not.
AQUEOUS_SHARE = 0.35
TREE_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class Ends:
    """One entry per pair of a solute and a solvent component: where mixing curves end.

    `novelty` runs from 0, for a well-measured component, to 1 for one unlike any in training.
    """

    solute: Ints
    component: Ints
    level: Floats
    slope: Floats
    novelty: Floats | None = None


def solute_kernels(
    parameters: Parameters, first: Array, second: Array, similar: Array, same: Array, xp: Any = np
) -> Array:
    """The solute's factor for each of `solvent_kernels`. The first is the crystal, the rest solvation."""
    crystal, solvation, linear = relevance(parameters["solute_scales"], xp)
    kernels = [
        xp.ones_like(similar),
        matern(first * crystal, second * crystal, xp),
        matern(first * solvation, second * solvation, xp),
        4 * (first * linear**2) @ second.T,
        similar,
        same,
    ]
    return xp.tensordot(xp.exp(parameters["variances"]), xp.stack(kernels), 1)


def solvent_kernels(parameters: Parameters, first: Array, second: Array, same: Array, xp: Any = np) -> Array:
    smooth = [
        matern(first * scales, second * scales, xp) for scales in relevance(parameters["solvent_scales"], xp)
    ]
    return xp.stack([xp.ones_like(same), *smooth, same])


def tree_inputs(solutes: Solutes, components: Components, solute: Ints, component: Ints) -> Floats:
    parts = solutes.inputs[solute], solutes.surface[solute], components.inputs[component]
    return np.hstack(parts, dtype=np.float32)


def melting_shift(melting_point_K: Floats, estimate_K: Floats) -> Floats:
    surprise = np.nan_to_num(melting_point_K - estimate_K) / LARGEST_MELTING_SURPRISE_K
    return MELTING_EFFECT * LARGEST_MELTING_SURPRISE_K * np.tanh(surprise)


@dataclass(frozen=True, eq=False)
class NeatModel:
    """A Gaussian process over solutes × solvents, blended with trees. `weights` is zero where unmeasured.

    Solutes typically melt `melting_offset_K` above their estimates: the large sets hold more soft solids.
    """

    parameters: Parameters
    solutes: Solutes
    components: Components
    melting_point_K: Floats
    melting_offset_K: float
    weights: Floats
    mean: float
    level_trees: Trees
    slope_trees: Trees

    def predict(
        self, solutes: Solutes, melting_point_K: Floats, components: Components, solute: Ints, component: Ints
    ) -> tuple[Ends, Floats]:
        """The ends, and each solute's familiarity: the Tanimoto similarity of the nearest training solute."""
        inputs = tree_inputs(solutes, components, solute, component)
        similar = similarity(solutes.fingerprints, self.solutes.fingerprints)
        smooth = self._smooth(solutes, components, similar)[solute, component]
        level = self.mean + (1 - TREE_SHARE) * smooth + TREE_SHARE * self.level_trees.predict(inputs)
        # Water is the first component. A training solute's own value in it is better than any estimate.
        measured = np.isin(solutes.keys, self.solutes.keys[self.weights[:, 0] != 0])
        wet = (component == 0) & (np.isfinite(solutes.in_water) & ~measured)[solute]
        level[wet] += AQUEOUS_SHARE * (solutes.in_water[solute] - level)[wet]
        level += self._shift(solutes, melting_point_K)[solute]
        # Dissolving a solid nearly always takes heat, and the data cannot say where it does not.
        slope = np.maximum(self.slope_trees.predict(inputs), 0.05)
        return Ends(solute, component, level, slope), similar.max(axis=1)

    def _smooth(self, solutes: Solutes, components: Components, similar: Floats) -> Floats:
        known = self.solutes
        same = 1.0 * (solutes.keys[:, None] == known.keys)
        left = solute_kernels(self.parameters, solutes.inputs, known.inputs, similar, same)
        same = 1.0 * (self.components.keys[:, None] == components.keys)
        right = solvent_kernels(self.parameters, self.components.inputs, components.inputs, same)
        return (left @ self.weights @ right).sum(axis=0)

    def _shift(self, solutes: Solutes, given_K: Floats) -> Floats:
        trained_K = looked_up(solutes.keys, self.solutes.keys, self.melting_point_K, np.nan)
        # Where training had the solubility but no melting point, the fit already holds its effect.
        absorbed = np.isin(solutes.keys, self.solutes.keys) & np.isnan(trained_K)
        known_K = np.where(np.isnan(given_K) | absorbed, trained_K, given_K)
        return melting_shift(known_K, solutes.melting_point_K + self.melting_offset_K)
