"""The cavity in a conductor, and the charges that screen a potential on it.

Points are Gaussian charges that fade out where spheres overlap (Lange and Herbert's switching/Gaussian
scheme), so the surface varies smoothly with the geometry. Lengths are in Å and charges in e.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from dooit_core.arrays import Floats, Ints
from dooit_core.caching import unlocked_property

RADII = {
    1: 1.30,
    6: 2.00,
    7: 1.83,
    8: 1.72,
    9: 1.72,
    14: 2.48,
    15: 2.13,
    16: 2.16,
    17: 2.05,
    35: 2.16,
    53: 2.32,
}
_POINTS_PER_SQUARE_ANGSTROM = 1.8
_SWITCH_WIDTH = 0.45
_LEAST_EXPOSURE = 0.04
# With this width, an evenly covered sphere has the Born energy.
_GAUSSIAN_WIDTH = 4.90
_ERF_ARGUMENTS = np.linspace(0.0, 4.0, 2001)
_ERF_VALUES = np.array([math.erf(argument) for argument in _ERF_ARGUMENTS])


@dataclass(frozen=True, eq=False)
class Cavity:
    points: Floats
    areas: Floats
    atom_of_point: Ints
    exponents: Floats
    exposure: Floats
    volume: float

    @unlocked_property
    def coulomb(self) -> Floats:
        matrix = squared_distances(self.points, self.points)
        near = np.flatnonzero(matrix < 2 * (_ERF_ARGUMENTS[-1] / self.exponents.min()) ** 2)
        np.reciprocal(np.sqrt(matrix, out=matrix), out=matrix)
        rows, columns = np.divmod(near, len(matrix))
        variances, inverses = self.exponents**-2, matrix.take(near)
        arguments = 1 / (inverses * np.sqrt(variances[rows] + variances[columns]))
        matrix.put(near, inverses * np.interp(arguments, _ERF_ARGUMENTS, _ERF_VALUES))
        np.fill_diagonal(matrix, self.exponents * math.sqrt(2 / math.pi) / self.exposure)
        return matrix

    def screening_charges(self, potential: Floats, charge: float) -> Floats:
        """The charges that cancel `potential` (e/Å) up to a constant, and sum to −`charge`.

        The constant makes up for the electron density that lies outside the cavity. Several
        potentials can be given as columns.
        """
        # The matrix is symmetric, and its transpose is in the order that LAPACK wants.
        solved = np.linalg.solve(self.coulomb.T, np.column_stack([np.ones(len(potential)), -potential]))
        uniform, free = solved[:, :1], solved[:, 1:]
        return np.reshape(free - uniform * (free.sum(axis=0) + charge) / uniform.sum(), potential.shape)


def cavity_of(elements: Ints, positions: Floats) -> Cavity:
    radii = np.array([RADII[element] for element in elements])
    spheres = [_sphere(round(4 * math.pi * radius**2 * _POINTS_PER_SQUARE_ANGSTROM)) for radius in radii]
    counts = np.array([len(sphere) for sphere in spheres])
    atoms, normals = np.repeat(np.arange(len(radii)), counts), np.concatenate(spheres)
    points = positions[atoms] + radii[atoms, None] * normals

    clearance = (np.sqrt(squared_distances(points, positions)) - radii) / _SWITCH_WIDTH + 0.5
    clearance[np.arange(len(points)), atoms] = 1.0
    outside = np.flatnonzero(clearance.min(axis=1) > 0)
    step = np.minimum(clearance[outside], 1.0)
    exposure = (step * step * (3 - 2 * step)).prod(axis=1)
    kept, exposure = outside[exposure > _LEAST_EXPOSURE], exposure[exposure > _LEAST_EXPOSURE]

    whole_areas = (4 * math.pi * radii**2 / counts)[atoms[kept]]
    areas = whole_areas * exposure
    volume = areas @ ((points[kept] - positions.mean(axis=0)) * normals[kept]).sum(axis=1) / 3
    return Cavity(
        points[kept], areas, atoms[kept], _GAUSSIAN_WIDTH / np.sqrt(whole_areas), exposure, float(volume)
    )


def squared_distances(first: Floats, second: Floats) -> Floats:
    """One product gives |a|² − 2ab + |b|²."""
    left = np.column_stack([first, (first**2).sum(axis=1), np.ones(len(first))])
    squares = left @ np.vstack([-2 * second.T, np.ones(len(second)), (second**2).sum(axis=1)])
    return np.maximum(squares, 1e-12, out=squares)


@cache
def _sphere(count: int) -> Floats:
    """Evenly spread unit vectors, on a Fibonacci spiral."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    angles = math.pi * (3 - math.sqrt(5)) * np.arange(count)
    rings = np.sqrt(1 - heights**2)
    return np.column_stack([rings * np.cos(angles), rings * np.sin(angles), heights])
