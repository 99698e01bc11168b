"""Refuses a request that is too large before its body is read."""

from pathlib import Path

from gradio.utils import get_upload_folder
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tokenarena import config, files
from tokenarena.errors import TokenArenaError
from tokenarena.tabs.visitors import Visitors

# A character takes up to 12 bytes in JSON. A text somewhat over its limit gets through, to the page's own message.
_BYTES_PER_CHAR, _SLACK = 12, 10 * config.MEGABYTE


class Gate:
    def __init__(self, app: ASGIApp, visitors: Visitors) -> None:
        self.app, self.visitors = app, visitors

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] == "POST":
            headers = Headers(scope=scope)
            try:
                if "transfer-encoding" in headers and config.is_public():
                    raise TokenArenaError("Send the request with a Content-Length header.")
                size = int(headers.get("content-length", 0))
                if scope["path"].rstrip("/").endswith("/upload"):
                    await run_in_threadpool(self._check_upload, size)
                elif size > _BYTES_PER_CHAR * config.TEXT_CHARS.value + _SLACK:
                    raise config.TEXT_CHARS.exceeded("The text", "Shorten it, or benchmark it as a corpus.")
            except TokenArenaError as error:
                return await JSONResponse({"error": str(error), "detail": str(error)}, 413)(scope, receive, send)
        return await self.app(scope, receive, send)

    def _check_upload(self, size: int) -> None:
        config.UPLOAD_MB.check(size // config.MEGABYTE, "The upload", "Upload fewer or smaller files.")
        used = files.size_of(Path(get_upload_folder())) + files.size_of(self.visitors.folder)
        config.UPLOAD_DISK_MB.check(
            (used + size) / config.MEGABYTE, "The server's store of uploads", "Try again later."
        )
