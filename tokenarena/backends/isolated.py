"""A stranger's tokenizer, run in a child process with limits on memory and time.

A file of a few hundred bytes can abort or hang the process that loads it, so no check of the file would be enough.
"""

import threading
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor

from tokenarena import config
from tokenarena.backends import open_path
from tokenarena.backends.base import Backend, Encoding, Entry, Stages
from tokenarena.errors import TokenizerError, contained
from tokenarena.processes import restrict

_PROCESS_MEMORY = 100 * config.MEGABYTE
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "HF_TOKEN": "", "RUST_BACKTRACE": "0"}


class IsolatedBackend(Backend):
    def __init__(self, path: Path, options: dict[str, str]) -> None:
        self._arguments = (path, tuple(options.items()))
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        info = self._call("info")
        self.info = replace(info, memory=info.memory + _PROCESS_MEMORY)

    def _call(self, method: str, *arguments: Any) -> Any:
        with self._lock:  # The time limit is for one call, not for the wait behind others.
            if self._pool is None:
                limit = (config.CHILD_MB.value,)
                self._pool = ProcessPoolExecutor(1, initializer=restrict, initargs=limit, env=_ENVIRONMENT)
            try:
                answer = self._pool.submit(_call_in_child, *self._arguments, method, arguments)
                return answer.result(config.CHILD_SECONDS.value)
            except (TimeoutError, BrokenExecutor) as error:
                self._pool.shutdown(kill_workers=True)
                self._pool = None
                spent = (
                    f"took more than {config.CHILD_SECONDS.value} seconds"
                    if isinstance(error, TimeoutError)
                    else f"crashed, or needed more than {config.CHILD_MB.value:,} MB"
                )
                raise TokenizerError(f"It {spent}, and was stopped. Check its file, or try a shorter text.") from None

    def encode(self, texts: list[str]) -> Encoding:
        return self._call("encode", texts)

    def encode_ids(self, texts: list[str]) -> list[list[int]]:
        return self._call("encode_ids", texts)

    def decode(self, sequences: list[list[int]]) -> list[str]:
        return self._call("decode", sequences)

    def entry(self, token_id: int) -> Entry | None:
        return self._call("entry", token_id)

    def entries(self, ids: Iterable[int]) -> list[Entry | None]:
        return self._call("entries", list(ids))

    def vocabulary(self) -> list[Entry]:
        return self._call("vocabulary")

    def vocabulary_hash(self) -> str:
        return self._call("vocabulary_hash")

    def model_input(self, text: str) -> list[int]:
        return self._call("model_input", text)

    def stages(self, text: str) -> Stages:
        return self._call("stages", text)

    def encodes_to_itself(self, entries: list[Entry]) -> list[bool]:
        return self._call("encodes_to_itself", entries)

    def keeps_words_apart(self) -> bool:
        return self._call("keeps_words_apart")

    def tokenizer_json(self) -> str | None:
        return self._call("tokenizer_json")

    def chat(self, text: str) -> tuple[str, list[int]]:
        return self._call("chat", text)


@cache
def _backend_in_child(path: Path, options: tuple[tuple[str, str], ...]) -> Backend:
    return open_path(path, dict(options))


def _call_in_child(path: Path, options: tuple[tuple[str, str], ...], method: str, arguments: tuple[Any, ...]) -> Any:
    backend = _backend_in_child(path, options)
    if method == "info":
        return backend.info
    with contained("It failed on this text"):
        return getattr(backend, method)(*arguments)
