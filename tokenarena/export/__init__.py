"""Results to text in every format, and to files."""

from collections.abc import Callable
from pathlib import Path

from tokenarena import files
from tokenarena.analysis.results import Presentable
from tokenarena.errors import TokenArenaError
from tokenarena.export import documents, terminal
from tokenarena.export.saved import as_json, load
from tokenarena.ui_components.page import standalone

__all__ = ["SUFFIXES", "load", "render", "save"]

_RENDERERS: dict[str, Callable[[Presentable], str]] = {
    "table": terminal.as_text,
    "csv": documents.as_csv,
    "json": as_json,
    "markdown": documents.as_markdown,
    "latex": documents.as_latex,
    "html": standalone,
}
SUFFIXES = {"table": ".txt", "csv": ".csv", "json": ".json", "markdown": ".md", "latex": ".tex", "html": ".html"}


def render(result: Presentable, format: str = "table") -> str:
    """Any result as `table`, `csv`, `json`, `markdown`, `latex` or `html`."""
    if format not in _RENDERERS:
        raise TokenArenaError(f"There is no format {format!r}. Choose from {', '.join(_RENDERERS)}.")
    return _RENDERERS[format](result)


def save(result: Presentable, path: str | Path, format: str | None = None) -> None:
    """Write a result atomically. Without a format, the file's ending decides, and an unknown ending means a table."""
    by_suffix = {suffix: name for name, suffix in SUFFIXES.items()}
    files.write_text(Path(path), render(result, format or by_suffix.get(Path(path).suffix.lower(), "table")))
