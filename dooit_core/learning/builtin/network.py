"""Graph networks that learned melting points and aqueous solubility, and so something of the crystal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dooit_core.arrays import Floats
from dooit_core.learning.builtin.graphs import Bins, graph_of
from dooit_core.learning.builtin.kernels import Array, Parameters, swish

# The outputs, log10 x in water and the melting point in K, are learned on this scale.
OUTPUT_CENTRE, OUTPUT_SPREAD = np.array([-4.5, 380.0]), np.array([1.6, 60.0])
_TYPICAL_ATOMS = 20


def pooled(parameters: Parameters, bins: Bins, xp: Any = np) -> Array:
    """Passes messages along the bonds; then each molecule's sum and mean over its atoms, and its size."""

    def normalised(state: Array) -> Array:
        return state * ((state * state).mean(-1, keepdims=True) + 1e-3) ** -0.5

    state = bins.atoms @ parameters["atoms"]
    layers = (parameters[name] for name in ("own", "neighbours", "bias", "update"))
    for own, neighbours, bias, update in zip(*layers, strict=True):
        seen = normalised(state)
        state = state + xp.maximum(seen @ own + bins.bonded @ (seen @ neighbours) + bias, 0) @ update
    total = bins.holds @ xp.maximum(normalised(state) @ parameters["pool"], 0)
    count = xp.maximum(bins.holds.sum(-1, keepdims=True), 1)
    return xp.concatenate([total / _TYPICAL_ATOMS, total / count, xp.log(count / _TYPICAL_ATOMS)], -1)


def outputs(parameters: Parameters, summary: Array, xp: Any = np) -> Array:
    hidden = summary @ parameters["hidden"] + parameters["hidden_bias"]
    return swish(hidden, xp) @ parameters["head"] + summary @ parameters["linear"]


@dataclass(frozen=True, eq=False)
class Networks:
    """Each array of `parameters` has one entry per network."""

    parameters: Parameters

    def read(self, structures: Sequence[str]) -> tuple[Floats, Floats]:
        """The networks' mean outputs, and their summaries of each molecule side by side."""
        networks = [
            dict(zip(self.parameters, arrays, strict=True))
            for arrays in zip(*self.parameters.values(), strict=True)
        ]
        alone = [
            Bins(atoms, bonded, np.ones((1, len(atoms)), dtype=np.float32))
            for atoms, bonded in map(graph_of, structures)
        ]
        summaries = [np.vstack([pooled(network, bins) for bins in alone]) for network in networks]
        mean = np.mean(list(map(outputs, networks, summaries)), axis=0)
        return OUTPUT_CENTRE + OUTPUT_SPREAD * mean, np.hstack(summaries, dtype=float)
