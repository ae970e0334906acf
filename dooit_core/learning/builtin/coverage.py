"""Which solvent components training saw, and how much that says about any other."""

from dataclasses import dataclass

import numpy as np

from dooit_core.arrays import Floats, Ints
from dooit_core.learning.builtin.encoding import Components
from dooit_core.learning.builtin.kernels import Array, matern
from dooit_core.learning.builtin.series import looked_up


def solvent_prior(first: Floats, second: Floats, same: Array) -> Array:
    """A unit prior over solvents, from their inputs and whether they are the same."""
    scale = first.shape[1] ** -0.5
    return 0.9 * matern(first * scale, second * scale) + 0.1 * same


@dataclass(frozen=True, eq=False)
class Coverage:
    """The training data's components, and the solutes measured in each: outside DES, neat, and in DES."""

    components: Components
    support: Ints
    neat_support: Ints
    eutectic_support: Ints

    def of(self, components: Components, values: np.ndarray) -> np.ndarray:
        return looked_up(components.keys, self.components.keys, values)

    def explained(self, components: Components) -> Floats:
        """Rows whose products are the part of `solvent_prior` that training removes. The rest is novelty."""
        known = self.components.take(np.flatnonzero(self.neat_support))
        cross = solvent_prior(known.inputs, components.inputs, known.keys[:, None] == components.keys)
        seen = solvent_prior(known.inputs, known.inputs, np.eye(len(known.keys)))
        seen += np.diag(0.5 / self.neat_support[self.neat_support > 0])
        return np.linalg.solve(np.linalg.cholesky(seen), cross).T.astype(float)
