"""Load tokenizers by name, path or object, through a cache that all threads share."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from tokenarena import config
from tokenarena.errors import FetchError, TokenizerError, contained, explanation
from tokenarena.messages import edited
from tokenarena.system.processes import within
from tokenarena.tokenizer_manager import catalogue
from tokenarena.tokenizer_manager.backend.forwarding import ContainedBackend
from tokenarena.tokenizer_manager.backend.framing.makers import MISSING_TEMPLATES
from tokenarena.tokenizer_manager.backend.protocol import Backend, sha256
from tokenarena.tokenizer_manager.formats import open_path
from tokenarena.tokenizer_manager.formats.baselines import BASELINES
from tokenarena.tokenizer_manager.hub import Snapshot, receipts
from tokenarena.tokenizer_manager.load_cache import LoadCache
from tokenarena.tokenizer_manager.origins import Origin, Reference, description, resolve
from tokenarena.utils import without_surrogates

# A name, a path, a Reference, or a `tokenizers` or `transformers` object.
TokenizerLike = Any
Reopen = Callable[[], Backend]  # loads the same again. It can be pickled, for a worker.
_opening = threading.Semaphore(4)  # Many may download at once, but parsing a file takes much memory.
_SERVER_PATH = regex.compile(r"""(?<![^\s'"(])/(?:[^\s/'"]+/)+""")  # the folders of an absolute path


@dataclass(frozen=True)
class Tokenizer:
    """A loaded tokenizer under the name that the user gave it."""

    name: str
    backend: Backend
    listing: catalogue.Listing | None = None
    commit: str | None = None
    reopen: Reopen | None = None
    is_named_by_path: bool = False

    @property
    def shown_as(self) -> str:
        return description(self.name).get("label", self.name)

    @property
    def identity(self) -> str:
        """A hash that is the same for the same files and settings, whatever they are called."""
        info = self.backend.info
        return sha256(f"{info.algorithm} {info.content_hash}".encode())[:12]

    @property
    def stamp(self) -> str:
        """The name, version and settings, as the signature shows them."""
        info = self.backend.info
        bare_name = self.name.partition("?")[0]
        version = self.commit or info.content_hash
        parts = [f"{bare_name}@{version[:12]}"]
        for key, value in info.settings.items():
            mark = "(guess)" if key in info.guessed else ""
            parts.append(f"{key}={value}{mark}")
        return ";".join(parts)


@dataclass(frozen=True)
class LoadFailure:
    """A tokenizer that could not be loaded."""

    name: str
    reason: str
    unreachable: bool = False  # It could not be downloaded.


class _Loaded(NamedTuple):
    """What the shared cache holds for one origin."""

    backend: Backend
    commit: str | None = None
    needed_path: Path | None = None  # the files from which a child process is started again
    reopen: Reopen | None = None


@cache
def _shared() -> LoadCache[_Loaded]:
    return LoadCache(config.CACHE_MB.value * config.MEGABYTE, lambda loaded: loaded.backend.info.memory)


def name_of(tokenizer: TokenizerLike) -> str:
    """Return the name or path as it was given. An object is named after its source, or else its class."""
    if isinstance(tokenizer, str | os.PathLike):
        return without_surrogates(str(tokenizer))
    if isinstance(tokenizer, Reference | Tokenizer):
        return without_surrogates(tokenizer.name)
    return getattr(tokenizer, "name_or_path", "") or type(tokenizer).__name__


def try_load(tokenizer: TokenizerLike, name: str | None = None) -> Tokenizer | LoadFailure:
    """Load a tokenizer, or return why it cannot be loaded."""
    name = name or name_of(tokenizer)
    if isinstance(tokenizer, Tokenizer):
        return replace(tokenizer, name=name)
    try:
        if isinstance(tokenizer, os.PathLike):
            tokenizer = str(Path(tokenizer).absolute())
        if not isinstance(tokenizer, str | Reference):
            return Tokenizer(name, _from_object(tokenizer), reopen=partial(_from_object, tokenizer))
        origin = _origin_of(tokenizer)
        unload_deleted()
        loaded = _shared().get(origin, lambda: _open_contained(origin))
        is_on_a_shelf = isinstance(tokenizer, Reference) and tokenizer.own_path is not None
        is_named_by_path = origin.kind == "path" and not is_on_a_shelf
        return Tokenizer(name, loaded.backend, origin.listing, loaded.commit, loaded.reopen, is_named_by_path)
    except Exception as error:
        reason = explanation(error)
        if isinstance(tokenizer, Reference) and tokenizer.stranger:
            reason = edited(reason, partial(_SERVER_PATH.sub, ""))
        return LoadFailure(name, reason, unreachable=isinstance(error, FetchError))


def load(tokenizer: TokenizerLike) -> Tokenizer:
    """Load a tokenizer, or raise a TokenizerError that names it."""
    loaded = try_load(tokenizer)
    if isinstance(loaded, LoadFailure):
        raise TokenizerError(f"{loaded.name}: ", loaded.reason)
    return loaded


def _origin_of(tokenizer: str | Reference) -> Origin:
    reference = Reference(tokenizer) if isinstance(tokenizer, str) else tokenizer
    return resolve(reference)


def readiness(tokenizer: TokenizerLike) -> Literal["loaded", "local", "remote"]:
    """Say what loading a tokenizer would take: nothing, reading its files, or waiting for a server or a child."""
    if isinstance(tokenizer, Tokenizer):
        return "loaded"
    if not isinstance(tokenizer, str | Reference):
        return "local"
    try:
        origin = _origin_of(tokenizer)
    except Exception:  # That is reported when it is loaded.
        return "local"
    if origin in _shared():
        return "loaded"
    needs_the_hub = origin.kind == "hub" and not receipts.trusted(origin)
    return "remote" if needs_the_hub or origin.kind == "tiktoken" or origin.stranger else "local"


def unload_deleted() -> None:
    """End the child processes of the visitors' tokenizers whose files are gone."""
    _shared().drop(lambda loaded: loaded.needed_path is not None and not loaded.needed_path.exists())


def _from_object(tokenizer: object) -> Backend:
    if not hasattr(tokenizer, "to_str") and not hasattr(tokenizer, "special_tokens_map"):
        raise TokenizerError("This is no tokenizer. Give a name, a path, or a tokenizers or transformers object.")
    from tokenarena.tokenizer_manager.formats.transformers_class import from_object

    with contained("It cannot be loaded"):
        return ContainedBackend(from_object(tokenizer))


def _open_contained(origin: Origin) -> _Loaded:
    """Open a tokenizer so that any fault of its own, now or later, is raised as a TokenizerError."""
    with contained("It cannot be loaded"):
        loaded = _open(origin)
    reopen = partial(_reopen_contained, loaded.reopen) if loaded.reopen else None
    return loaded._replace(backend=ContainedBackend(loaded.backend), reopen=reopen)


def _reopen_contained(reopen: Reopen) -> Backend:
    return ContainedBackend(reopen())


def _opened_by(reopen: Reopen) -> _Loaded:
    """Open a back end, and keep the function for opening it again."""
    return _Loaded(reopen(), reopen=reopen)


def _open(origin: Origin) -> _Loaded:
    if origin.kind == "baseline":
        return _opened_by(BASELINES[origin.location])
    if origin.kind == "tiktoken":
        return _open_from_tiktoken(origin.location)
    if origin.kind in ("path", "package"):
        return _open_files(Path(origin.location), origin)
    return _open_from_hub(origin)


def _open_from_tiktoken(name: str) -> _Loaded:
    from tokenarena.tokenizer_manager.formats import tiktoken_name

    reopen = partial(tiktoken_name.load, name)
    try:
        return within(config.DOWNLOAD_SECONDS.value, lambda: _opened_by(reopen))
    except TimeoutError:
        too_slow = config.DOWNLOAD_SECONDS.exceeded("The download", "Check the network and try again.")
        raise FetchError(str(too_slow)) from None


def _snapshot_of(origin: Origin) -> Snapshot:
    if receipt := receipts.trusted(origin):
        return Snapshot(receipt.folder)
    from tokenarena.tokenizer_manager.hub import download  # The Hub's client takes a quarter of a second to import.

    return download.fetch(origin)


def _open_from_hub(origin: Origin) -> _Loaded:
    snapshot = _snapshot_of(origin)
    loaded = _open_files(snapshot.folder, origin)
    info = loaded.backend.info
    if file := dict(origin.options).get("file"):  # The commit alone does not say which of its files this is.
        info = replace(info, settings=info.settings | {"file": file})
    if snapshot.config_unknown:
        settings = info.settings | {"tokenizer_config": "none"}
        info = replace(info, settings=settings, guessed=(*info.guessed, "tokenizer_config"))
    loaded.backend.info = info
    return loaded._replace(commit=snapshot.folder.name)


def _open_with_chat(path: Path, origin: Origin) -> Backend:
    """Open a file or folder, and give it the chat format that the catalogue has for it."""
    backend = open_path(path, dict(origin.options))
    lacks_its_template = origin.chat in MISSING_TEMPLATES and backend.info.chat_template is None
    if lacks_its_template:
        backend.info = replace(backend.info, chat_template=MISSING_TEMPLATES[origin.chat])
    if lacks_its_template or origin.kind == "package":
        backend.sign(origin.chat)  # The same file without it gives another bill.
    return backend


def _open_files(path: Path, origin: Origin) -> _Loaded:
    """Open a file or folder. A stranger's is opened in a child process."""
    if not origin.stranger:
        with _opening:
            return _opened_by(partial(_open_with_chat, path, origin))
    from tokenarena.tokenizer_manager.backend.isolated import IsolatedBackend

    return _Loaded(IsolatedBackend(path, dict(origin.options)), needed_path=path)
