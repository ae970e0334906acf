"""Atomic multipoles of a molecule in a conductor, from a small graph network fitted to DFT.

The network predicts scalars only. Charges move along pairs of atoms, so the total is exact; dipoles and
quadrupoles are built from the pairs' directions, so they turn with the molecule.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from rdkit import Chem

from dooit_core.arrays import Floats
from dooit_core.physics.surfaces.cavity import RADII, Cavity
from dooit_core.physics.surfaces.geometry import Geometry
from dooit_core.resources import MODELS

WEIGHTS_FILE = MODELS / "physics" / "multipoles.npz"
ROUNDS = 3
TERMS_PER_ATOM = 10  # charge, penetration, dipole (3), quadrupole (5)
_ELECTRONEGATIVITY = dict(
    zip(RADII, (2.2, 2.55, 3.04, 3.44, 3.98, 1.9, 2.19, 2.58, 3.16, 2.96, 2.66), strict=True)
)
_BOND_ORDERS = (1.0, 1.5, 2.0, 3.0)
_HYDROGEN_BOND_REACH = 2.8  # Å


class Graph(NamedTuple):
    """Pairs are directed: bonded atoms, atoms that share a neighbour, and inner hydrogen bonds."""

    atoms: Any
    formal_charges: Any
    bonds: Any
    first: Any
    second: Any
    pairs: Any
    strengths: Any
    directions: Any


def graph_of(geometry: Geometry) -> Graph:
    structure, elements = geometry.molecule, geometry.elements
    atoms = np.array([_atom_features(atom) for atom in structure.GetAtoms()], dtype=float)
    orders = Chem.GetAdjacencyMatrix(structure, useBO=True, force=True)
    steps = Chem.GetDistanceMatrix(structure)
    offsets = geometry.positions[None] - geometry.positions[:, None]
    distances = np.linalg.norm(offsets, axis=2)

    polar = np.isin(elements, (7, 8))
    contacts = np.outer((elements == 1) & (orders @ polar > 0), polar)
    contacts = (contacts | contacts.T) & (steps > 3) & (distances < _HYDROGEN_BOND_REACH)
    first, second = np.nonzero((steps == 1) | (steps == 2) | contacts)
    steps, lengths = steps[first, second], distances[first, second]
    covalent = np.array([Chem.GetPeriodicTable().GetRcovalent(int(element)) for element in elements])
    stretch = lengths - covalent[first] - covalent[second]
    pairs = [orders[first, second] == order for order in _BOND_ORDERS]
    pairs += [steps == 2, steps > 2, 4 * stretch * (steps == 1), 2 * (stretch - 1) * (steps > 1)]
    strengths = np.select([steps == 1, steps == 2], [1.0, 0.4], 0.5 * (_HYDROGEN_BOND_REACH - lengths))
    return Graph(
        atoms,
        np.array([atom.GetFormalCharge() for atom in structure.GetAtoms()], dtype=float),
        np.stack([orders > 0, orders > 1]).astype(float),
        first,
        second,
        np.column_stack(pairs),
        strengths,
        np.column_stack(_harmonics(offsets[first, second].T / lengths)),
    )


def multipoles(weights: Mapping[str, Any], graph: Graph, xp: Any = np) -> Any:
    """One row of terms per atom. `xp` is NumPy, or JAX's copy of it while fitting."""

    def smooth_ramp(values: Any) -> Any:
        return values * (1 + values / xp.sqrt(1 + values * values)) / 2

    states = graph.atoms @ weights["atoms"]
    for number in range(ROUNDS):
        heard = xp.concatenate([states, graph.bonds[0] @ states / 2, graph.bonds[1] @ states], axis=1)
        states = states + smooth_ramp(heard @ weights[f"hear_{number}"]) @ weights[f"update_{number}"]
    pairs = (states @ weights["first"])[graph.first] + (states @ weights["second"])[graph.second]
    pairs = smooth_ramp(smooth_ramp(pairs + graph.pairs @ weights["pairs"]) @ weights["hidden"])
    sizes = 0.1 * (pairs @ weights["sizes"]) * graph.strengths[:, None]

    places = xp.arange(len(states))[:, None]
    leaving, arriving = (places == graph.first) * 1.0, (places == graph.second) * 1.0
    charges = graph.formal_charges + (leaving - arriving) @ sizes[:, 0]
    dipoles = leaving @ (sizes[:, 1:2] * graph.directions[:, :3])
    quadrupoles = leaving @ (sizes[:, 2:3] * graph.directions[:, 3:])
    return xp.concatenate(
        [charges[:, None], 0.01 * states @ weights["penetration"], dipoles, quadrupoles], axis=1
    )


def potential_terms(geometry: Geometry, cavity: Cavity) -> Floats:
    """The potential (e/Å) at each point of the cavity from a unit of each term of each atom."""
    offsets = cavity.points.T[:, :, None] - geometry.positions.T[:, None]
    inverse = 1 / np.sqrt((offsets**2).sum(axis=0))
    radii = np.array([RADII[element] for element in geometry.elements])
    terms = np.empty((TERMS_PER_ATOM, *inverse.shape))
    terms[0], terms[1] = inverse, np.exp(3 * (radii - 1 / inverse))
    terms[2:] = _harmonics(offsets * inverse)
    terms[2:] *= inverse**2
    terms[5:] *= inverse
    return terms.transpose(1, 2, 0).reshape(len(inverse), -1)


def fitted_potential(geometry: Geometry, cavity: Cavity) -> Floats:
    return np.asarray(potential_terms(geometry, cavity) @ multipoles(_weights(), graph_of(geometry)).ravel())


def _atom_features(atom: Chem.Atom) -> list[float]:
    element = atom.GetAtomicNum()
    return [
        1.0,
        *(element == known for known in RADII),
        *(atom.GetDegree() == degree for degree in range(1, 5)),
        *(atom.IsInRingSize(size) for size in (3, 5, 6)),
        _ELECTRONEGATIVITY[element] - 2.55,
        element > 10,
        atom.GetFormalCharge(),
        atom.GetIsAromatic(),
        atom.GetHybridization() == Chem.HybridizationType.SP2,
        atom.GetHybridization() == Chem.HybridizationType.SP,
        atom.GetTotalNumHs(includeNeighbors=True) / 2,
    ]


def _harmonics(unit: Floats) -> list[Floats]:
    """Real spherical harmonics of degree 1 and 2, scaled so that each degree has norm 1."""
    x, y, z = unit
    root = np.sqrt(3)
    return [x, y, z, root * x * y, root * x * z, root * y * z, root / 2 * (x * x - y * y), 1.5 * z * z - 0.5]


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS_FILE) as file:
        return {name: file[name].astype(float) for name in file}
