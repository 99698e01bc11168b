"""Plotly figures as plain data. Building `plotly.graph_objects` would cost more than the analysis of a keystroke."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from tokenarena.ui_components.blocks import Chart

_COLOURS = ["#4f6df5", "#e08a00", "#0f9d76", "#b04fd1", "#d6455d", "#2aa5c9", "#8a8f2a", "#7a6a5c"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star", "pentagon"]
_SIDES = ["top center", "bottom center", "middle right", "middle left"]
_GREY = "#9aa1ad"
Numbers = Sequence[float | None]


def _label(text: str) -> str:
    """Plotly reads labels as a kind of HTML."""
    return escape(text if len(text) <= 28 else f"…{text[-27:]}", quote=False)


def _axis_title(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 12}}


def _chart(title: str, traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Chart:
    axis = {"automargin": True, "fixedrange": True, "zeroline": False, "gridcolor": "rgba(128,134,148,.22)"}
    defaults = {
        "height": 300,
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": _COLOURS,
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "xaxis": axis | x,
        "yaxis": axis | y,
    }
    return Chart(title, {"data": traces, "layout": defaults | layout})


def bars(
    title: str, labels: Sequence[str], values: Numbers, *, layout: str = ",", greyed: Sequence[bool] = ()
) -> Chart:
    """One horizontal bar per label, the first on top. `layout` is a format such as ".1%". Greyed bars are hatched."""
    greyed = greyed or [False] * len(labels)
    places = list(range(len(labels)))  # Two labels may be equal once shortened.
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": places,
        "x": list(values),
        "text": ["n/a" if value is None else format(value, layout) for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {
            "color": [_GREY if grey else _COLOURS[0] for grey in greyed],
            "pattern": {"shape": ["/" if grey else "" for grey in greyed]},
        },
    }
    x = {"visible": False, "range": [0, 1.2 * max((value or 0 for value in values), default=0) or 1]}
    y = {
        "autorange": "reversed",
        "showgrid": False,
        "tickvals": places,
        "ticktext": [f"{_label(one)} " for one in labels],
    }
    return _chart(title, [trace], x, y, height=24 + 32 * len(labels), bargap=0.35)


def lines(
    title: str,
    x: Sequence[float | str],
    series: Mapping[str, Numbers],
    *,
    x_title: str = "",
    y_title: str = "",
    log_x: bool = False,
    y_layout: str = "",
) -> Chart:
    """One line per name in `series`, each with a marker of its own."""
    ticks = [_label(one) if isinstance(one, str) else one for one in x]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _label(name),
            "x": ticks,
            "y": list(values),
            "marker": {"symbol": _SYMBOLS[place % len(_SYMBOLS)], "size": 8},
        }
        for place, (name, values) in enumerate(series.items())
    ]
    kind = "log" if log_x else "category" if any(isinstance(one, str) for one in x) else "linear"
    return _chart(
        title,
        traces,
        {"title": _axis_title(x_title), "type": kind},
        {"title": _axis_title(y_title), "tickformat": y_layout},
    )


def points(title: str, labels: Sequence[str], x: list[Any], y: list[Any], *, x_title: str, y_title: str) -> Chart:
    """Labelled points. Those that lie close together get their labels on different sides."""
    width, height = (max(max(values) - min(values), 1e-9) for values in (x, y))
    sides: list[str] = []
    for across, up in zip(x, y, strict=True):
        placed = zip(x, y, sides, strict=False)
        taken = {side for a, b, side in placed if abs(a - across) < 0.1 * width and abs(b - up) < 0.07 * height}
        sides.append(next((side for side in _SIDES if side not in taken), _SIDES[0]))
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": list(x),
        "y": list(y),
        "text": [_label(label) for label in labels],
        "textposition": sides,
        "cliponaxis": False,
        "marker": {"size": 10},
    }
    return _chart(title, [trace], {"title": _axis_title(x_title)}, {"title": _axis_title(y_title)}, height=420)
