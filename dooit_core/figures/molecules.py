"""σ-profiles and σ-potentials. The first portrait is the molecule, the rest are solvents."""

import numpy as np
import plotly.graph_objects as go

from dooit_core.arrays import Floats
from dooit_core.figures.style import BLUE, GREY, PALETTE, literal
from dooit_core.physics.descriptors import BINS, binned
from dooit_core.physics.portrait import Portrait
from dooit_core.physics.surfaces.surface import SIGMA_POINTS

_SIGMA = "Screening charge σ (e/Å²)"
_REGIONS = (("H-bond donor", -0.03, -0.01), ("Non-polar", -0.01, 0.01), ("H-bond acceptor", 0.01, 0.03))
_DASHES = ("solid", "solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def sigma_profiles(portraits: list[Portrait]) -> go.Figure:
    figure = _sigma_axes("Surface area (Å²)")
    for place, portrait in enumerate(portraits):
        figure.add_trace(_curve(*portrait.surface.profile(), portrait.name, place))
    return figure.update_traces(selector=0, fill="tozeroy", fillcolor="rgba(0, 114, 178, 0.15)")


def sigma_potentials(portraits: list[Portrait]) -> go.Figure:
    figure = _sigma_axes("σ-potential μ (kJ/mol/Å²)")
    for place, portrait in enumerate(portraits):
        figure.add_trace(_curve(SIGMA_POINTS, portrait.potential, portrait.name, place))
    edges = np.linspace(SIGMA_POINTS[0], SIGMA_POINTS[-1], len(BINS) + 1)
    return figure.add_scatter(
        x=np.repeat(edges, 2)[1:-1],
        y=np.repeat(binned(portraits[0].potential), 2),
        text=np.repeat(BINS, 2),
        name="its 12 bins",
        mode="lines",
        line={"color": BLUE, "width": 1},
        legendrank=1,
        hovertemplate="%{text}: %{y:.3f}<extra></extra>",
    )


def heat_capacity_errors(tried: Floats, mape: Floats) -> go.Figure:
    figure = go.Figure(go.Scatter(x=tried, y=mape, mode="lines+markers", line={"color": BLUE}))
    figure.add_vline(x=tried[mape.argmin()], line={"color": GREY, "dash": "dash", "width": 1})
    return figure.update_layout(
        xaxis_title="ΔCp (J/mol/K)", yaxis_title="MAPE of log₁₀ x (%)", height=260, margin={"t": 10, "b": 10}
    )


def _curve(sigma: Floats, values: Floats, name: str, place: int) -> go.Scatter:
    line = {
        "color": PALETTE[place % len(PALETTE)],
        "dash": _DASHES[place % len(_DASHES)],
        "width": 2 if place else 3,
    }
    label = literal(name if len(name) <= 40 else f"{name[:39]}…")
    return go.Scatter(x=sigma, y=values, name=label, mode="lines", line=line, legendrank=2 * place)


def _sigma_axes(quantity: str) -> go.Figure:
    figure = go.Figure()
    for name, low, high in _REGIONS:
        figure.add_annotation(
            x=(low + high) / 2, y=1, yref="paper", yanchor="bottom", text=name, showarrow=False
        )
    for _, edge, _ in _REGIONS[1:]:
        figure.add_vline(x=edge, line={"color": GREY, "dash": "dot", "width": 1})
    return figure.update_layout(
        xaxis_title=_SIGMA,
        yaxis_title=quantity,
        height=420,
        margin={"t": 30, "b": 10},
        legend={"orientation": "h", "y": -0.2},
        showlegend=True,
    )
