"""Builds and launches the web app: theme, assets and limits."""

import ipaddress
import os
import threading
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Route

from tokenarena import catalogue, config, tokenizer_manager
from tokenarena.errors import TokenArenaError, first_line
from tokenarena.tabs import benchmark, compare, diff, endpoints, header, inspect, leaderboard, train, vocabulary
from tokenarena.tabs.common import Shared
from tokenarena.tabs.gate import Gate
from tokenarena.tabs.visitors import Visitors
from tokenarena.ui_components import page

_TABS = {
    "Compare": compare,
    "Inspect": inspect,
    "Benchmark": benchmark,
    "Leaderboard": leaderboard,
    "Diff": diff,
    "Vocabulary": vocabulary,
    "Train": train,
}
_MASTHEAD = '<header class="masthead"><h1>Tokenizer Arena</h1><p>Which tokenizer suits your text, and why.</p></header>'
_CLEAN_UP_SECONDS = 600


def build() -> gr.Blocks:
    if (
        not _is_loopback(os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))
        or os.environ.get("GRADIO_SHARE", "").lower() == "true"
    ):
        config.turn_public()
    # Gradio would otherwise rebuild a table of all past requests after each one, for a page that is turned off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", "1000000")
    shared = Shared(Visitors())
    clean_up = (_CLEAN_UP_SECONDS, config.VISITOR_SECONDS.value)
    with gr.Blocks(title="Tokenizer Arena", analytics_enabled=False, delete_cache=clean_up, fill_width=True) as demo:
        gr.HTML(_MASTHEAD, apply_default_css=False, elem_id="masthead")
        header.build(shared)
        with gr.Tabs(elem_id="tabs") as shared.tabs:
            for label, tab in _TABS.items():
                with gr.Tab(label, id=label.lower(), elem_id=f"tab-{label.lower()}"):
                    tab.build(shared)
        endpoints.build(shared)
        demo.load(
            None,
            [shared.text, shared.picker],
            [shared.text, shared.picker],
            js="(text, names) => arenaRestore(text, names)",
        )
        shared.wire(demo)
    demo.visitors = shared.visitors
    return demo.queue(max_size=config.QUEUE.value, api_open=False)


def launch(
    demo: gr.Blocks | None = None, *, host: str | None = None, port: int | None = None, public: bool = False
) -> None:
    """Serve until interrupted. Listening beyond loopback turns public mode on."""
    if public or (host is not None and not _is_loopback(host)):
        config.turn_public()
    demo = demo or build()
    try:
        demo.launch(
            server_name=host, server_port=port, auth=_login(), prevent_thread_lock=True, **_options(demo.visitors)
        )
    except OSError as error:
        raise TokenArenaError(f"Cannot listen there ({first_line(error)[:60]}). Choose another --port.") from error
    # Not before the launch: loading holds the interpreter long enough to fail Gradio's check of its own server.
    threading.Thread(target=tokenizer_manager.load_all, args=(catalogue.DEFAULT_SET,), daemon=True).start()
    try:
        demo.block_thread()
    finally:
        demo.visitors.stop()


def _options(visitors: Visitors) -> dict[str, Any]:
    plotly = Route(
        "/arena/plotly.js",
        lambda request: FileResponse(page.plotly_script(), headers={"Cache-Control": "max-age=86400"}),
    )
    fonts = ["system-ui", "Segoe UI", "Noto Sans", "Noto Sans Arabic", "Noto Sans Devanagari", "sans-serif"]
    theme = gr.themes.Default(
        primary_hue="indigo", neutral_hue="slate", font=fonts, font_mono=["ui-monospace", "monospace"]
    )
    return {
        "theme": theme.set(
            button_primary_background_fill="*primary_600",
            block_info_text_color="*neutral_600",
            block_info_text_color_dark="*neutral_300",
        ),
        # Gradio would rewrite the rules if they were given as `css`. Nested in :root, they outrank its resets.
        "head": f"<style>:root {{{page.styles()}}}</style>" + page.script("tokens", "tips", "charts", "app"),
        "favicon_path": page.ASSETS / "icon.svg",
        "footer_links": ["api", "settings"],
        "ssr_mode": False,
        "run_history": False,
        "enable_monitoring": False,
        "max_file_size": config.UPLOAD_MB.value * config.MEGABYTE,
        "state_session_capacity": 2_000,
        "app_kwargs": {"routes": [plotly], "middleware": [Middleware(Gate, visitors=visitors)]},
    }


def _login() -> tuple[str, str] | None:
    password = os.environ.get("TOKENARENA_PASSWORD")
    return (os.environ.get("TOKENARENA_USER", "arena"), password) if password else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
