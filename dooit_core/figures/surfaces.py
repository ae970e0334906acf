"""A charge surface, as a still picture or in 3D. Its flattest side faces the viewer."""

from functools import lru_cache

import numpy as np
import plotly.graph_objects as go

from dooit_core.arrays import Floats, Ints
from dooit_core.figures.style import BLUE, RED
from dooit_core.physics.surfaces.cavity import squared_distances
from dooit_core.physics.surfaces.surface import Surface

_FULL_COLOUR = 0.02  # e/Å²
_COLOURS = {0.0: "#08306B", 0.2: BLUE, 0.5: "#EDEDED", 0.8: RED, 1.0: "#7F2704"}
_RINGS, _SECTORS = 15, 26
_WIDTH, _HEIGHT = 560, 340
_LIGHT = np.array([-0.36, 0.48, 0.8])


@lru_cache(maxsize=16)
def surface_picture(surface: Surface) -> np.ndarray:
    """RGBA pixels, clear around the molecule."""
    centres, radii, points = _turned(surface)
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    step = 1.04 * max((high - low)[:2] / [_WIDTH, _HEIGHT])
    x = (low[0] + high[0]) / 2 + step * (np.arange(_WIDTH) - _WIDTH / 2)
    y = (low[1] + high[1]) / 2 - step * (np.arange(_HEIGHT) - _HEIGHT / 2)
    depth, cover = np.full((_HEIGHT, _WIDTH), -np.inf), np.zeros((_HEIGHT, _WIDTH))
    owner = np.full((_HEIGHT, _WIDTH), -1)
    for atom, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        rows, columns = (
            np.flatnonzero(np.abs(axis) < radius + step) for axis in (y - centre[1], x - centre[0])
        )
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        apart = (y[rows, None] - centre[1]) ** 2 + (x[columns] - centre[0]) ** 2
        height = centre[2] + np.sqrt(np.maximum(radius**2 - apart, 0.0))
        is_nearer = (apart < radius**2) & (height > depth[box])
        depth[box][is_nearer], owner[box][is_nearer] = height[is_nearer], atom
        cover[box] = np.maximum(cover[box], (radius - np.sqrt(apart)) / step)

    pixels = np.zeros((_HEIGHT, _WIDTH, 4), dtype=np.uint8)
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in _COLOURS.values()]).T
    for atom in np.unique(owner[owner >= 0]):
        rows, columns = np.nonzero(owner == atom)
        seen = np.column_stack([x[columns], y[rows], depth[rows, columns]])
        level = 0.5 + 0.5 * _sigma_at(seen, points, surface) / _FULL_COLOUR
        light = 0.8 + 0.2 * (seen - centres[atom]) @ _LIGHT / radii[atom]
        pixels[rows, columns, :3] = np.transpose(
            [np.interp(level, list(_COLOURS), one) * light for one in channels]
        )
    pixels[..., 3] = 255 * np.minimum(cover, 1.0)
    return pixels


def surface_in_3d(surface: Surface) -> go.Figure:
    vertices, faces, sigma = _mesh(surface)
    mesh = go.Mesh3d(
        **dict(zip("xyzijk", [*vertices.T.astype(np.float32), *faces.T], strict=True)),
        intensity=sigma.astype(np.float32),
        cmin=-_FULL_COLOUR,
        cmax=_FULL_COLOUR,
        colorscale=list(_COLOURS.items()),
        colorbar={
            "title": "σ (e/Å²)",
            "tickvals": [-0.02, -0.01, 0, 0.01, 0.02],
            "ticktext": ["−0.02 donor", "−0.01", "0", "0.01", "0.02 acceptor"],
            "thickness": 14,
            "len": 0.8,
        },
        lighting={"ambient": 0.7, "diffuse": 0.45, "specular": 0.1},
        hovertemplate="σ = %{intensity:.4f} e/Å²<extra></extra>",
    )
    scene = {f"{axis}axis": {"visible": False} for axis in "xyz"}
    camera = {"eye": {"x": 0, "y": -0.3, "z": 1.7}, "up": {"x": 0, "y": 1, "z": 0}}
    return go.Figure(mesh).update_layout(
        scene=scene | {"aspectmode": "data", "camera": camera},
        height=_HEIGHT,
        margin=dict.fromkeys("lrtb", 0),
    )


def _mesh(surface: Surface) -> tuple[Floats, Ints, Floats]:
    """The exposed part of each atom's sphere: vertices, faces, and σ at the vertices."""
    polar, around = np.meshgrid(
        np.linspace(0, np.pi, _RINGS), np.arange(_SECTORS) * 2 * np.pi / _SECTORS, indexing="ij"
    )
    unit = np.stack(
        [np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1
    ).reshape(-1, 3)
    here = np.arange((_RINGS - 1) * _SECTORS)
    beside = here - here % _SECTORS + (here + 1) % _SECTORS
    triangles = np.vstack(
        [np.c_[here, here + _SECTORS, beside], np.c_[beside, here + _SECTORS, beside + _SECTORS]]
    )

    centres, radii, points = _turned(surface)
    vertices = (centres[:, None] + radii[:, None, None] * unit).reshape(-1, 3)
    faces = (triangles + len(unit) * np.arange(len(radii))[:, None, None]).reshape(-1, 3)
    is_exposed = (np.sqrt(squared_distances(vertices, centres)) - radii).min(axis=1) > -0.08
    used, faces = np.unique(faces[is_exposed[faces].any(axis=1)], return_inverse=True)
    sigma = [_sigma_at(part, points, surface) for part in np.array_split(vertices[used], len(radii))]
    return vertices[used], faces, np.concatenate(sigma)


def _turned(surface: Surface) -> tuple[Floats, Floats, Floats]:
    """The centres and radii of the exposed atoms, and the surface's points."""
    centred = surface.points - surface.points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    axes *= np.linalg.det(axes)  # a reflection would draw the other enantiomer
    atoms, firsts = np.unique(surface.atom_of_point, return_index=True)
    centres, points = surface.atom_positions[atoms] @ axes, surface.points @ axes
    return centres, np.linalg.norm(points[firsts] - centres, axis=1), points


def _sigma_at(places: Floats, points: Floats, surface: Surface) -> Floats:
    """Smoothed over the points near these places, which lie close together."""
    near = ((points > places.min(axis=0) - 1.2) & (points < places.max(axis=0) + 1.2)).all(axis=1)
    weights = np.exp(np.maximum(-4 * squared_distances(places, points[near]), -60.0), dtype=np.float32)
    areas = surface.areas[near].astype(np.float32)
    return np.asarray(weights @ (areas * surface.sigma[near].astype(np.float32)) / (weights @ areas + 1e-30))
