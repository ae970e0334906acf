"""What the large melting-point and aqueous sets teach about a solute."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dooit_core.arrays import Floats
from dooit_core.learning.builtin.network import Networks
from dooit_core.trees import Trees

_NETWORK_SHARES = np.array([0.4, 0.6])


@dataclass(frozen=True, eq=False)
class CrystalModel:
    aqueous: Trees
    melting: Trees
    networks: Networks

    def read(self, structures: Sequence[str], descriptors: Floats) -> tuple[Floats, Floats]:
        """Columns of log10 x in water and the melting point (K), and the networks' summaries."""
        by_networks, summaries = self.networks.read(structures)
        by_trees = np.column_stack([self.aqueous.predict(descriptors), self.melting.predict(descriptors)])
        return _NETWORK_SHARES * by_networks + (1 - _NETWORK_SHARES) * by_trees, summaries
