"""The styles and scripts, and results as a whole page or as a notebook's output."""

from importlib.resources import files
from pathlib import Path

from tokenarena.analysis.results import Presentable
from tokenarena.ui_components.blocks import Chart, blocks_of
from tokenarena.ui_components.html import render

ASSETS = Path(__file__).parent / "assets"


def styles() -> str:
    return "\n".join(file.read_text("utf-8") for file in sorted(ASSETS.glob("*.css")))


def script(*names: str) -> str:
    return "".join(f"<script>{(ASSETS / f'{name}.js').read_text('utf-8')}</script>" for name in names)


def plotly_script() -> Path:
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def standalone(result: Presentable) -> str:
    """One HTML file that needs no network."""
    blocks = blocks_of(result)
    has_charts = any(isinstance(block, Chart) for block in blocks)
    plotly = f"<script>{plotly_script().read_text('utf-8')}</script>" if has_charts else ""
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<title>Tokenizer Arena</title><style>{styles()}</style></head><body class="standalone">'
        f"<main><h1>Tokenizer Arena</h1>{render(blocks, result.signature)}</main>"
        f"{plotly}{script('tokens', 'tips', 'charts')}</body></html>"
    )


def notebook(result: Presentable) -> str:
    """Without the charts, whose script would add megabytes to every cell."""
    blocks = [block for block in blocks_of(result) if not isinstance(block, Chart)]
    return f"<style>{styles()}</style>{render(blocks, result.signature)}{script('tokens', 'tips')}"
