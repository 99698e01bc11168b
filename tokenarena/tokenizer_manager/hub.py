"""Fetch a tokenizer's files from the Hugging Face Hub, or find them in its cache when the Hub is out of reach."""

import io
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers, disable_progress_bars, get_session, hf_raise_for_status

from tokenarena import config, files
from tokenarena.backends.folder import CLASS_FILES, COMPANION_FILES, COMPLETE_FILES, VOCABULARY_FILES, main_file
from tokenarena.backends.gguf_header import read_metadata
from tokenarena.errors import TokenizerError
from tokenarena.processes import within
from tokenarena.tokenizer_manager.sources import Source

_ANSWER_SECONDS = 10
_MOST_FILES = 12
_trim_lock = threading.Lock()


def fetch(source: Source) -> Path:
    """The local folder that holds the tokenizer's files. It is named after the commit."""
    disable_progress_bars()
    repo = _Repo(source)
    try:
        return within(config.DOWNLOAD_SECONDS.value, repo.download)
    except (OSError, httpx2.HTTPError) as error:
        refused = isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError)
        # The copy that a user once downloaded is theirs to use. A stranger's cache holds public files only.
        if not (refused and source.stranger) and (cached := repo.cached()):
            return cached
        raise TokenizerError(_explain(error, source)) from error
    finally:
        if source.stranger:
            _trim(repo.cache)


class _Repo:
    def __init__(self, source: Source) -> None:
        self.id, self.revision, self.wanted = source.location, source.revision, dict(source.options).get("file")
        self.token = False if source.stranger else None
        self.cache = config.cache_folder() / "visitors-hub" if source.stranger else Path(constants.HF_HUB_CACHE)
        self.place = f"models--{self.id.replace('/', '--')}"
        # Not in the Hub's cache, where other programs would take the header for the whole model.
        self.headers = (self.cache if source.stranger else config.cache_folder() / "gguf") / self.place / "headers"

    def download(self) -> Path:
        main = self.wanted or next((name for name in COMPLETE_FILES if self._exists(name)), None)
        if main in COMPLETE_FILES:
            names = [main, *filter(self._exists, COMPANION_FILES)]
        else:
            info = hf.model_info(self.id, revision=self.revision, token=self.token, timeout=_ANSWER_SECONDS)
            listed = [file.rfilename for file in info.siblings or []]
            main = main or main_file(listed)
            if main and main not in listed:
                raise TokenizerError(f"The repo has no file {main!r}. Check the name after ?file=.")
            if main and main.lower().endswith(".gguf"):
                return self._download_header(main, str(info.sha))
            small = (*COMPANION_FILES, *CLASS_FILES, *VOCABULARY_FILES[:-1], "*.spm")
            beside = [name for name in listed if "/" not in name and any(fnmatch(name, one) for one in small)]
            names = list(filter(self._exists, list(dict.fromkeys([main, *beside] if main else beside))[:_MOST_FILES]))
        if not names:
            raise TokenizerError("The repo holds no tokenizer files. Give the model that it was built on.")
        options: dict[str, Any] = {"revision": self.revision, "token": self.token, "cache_dir": self.cache}
        paths = [Path(hf.hf_hub_download(self.id, name, **options)) for name in names]
        return paths[0].parents[names[0].count("/")]

    def _exists(self, name: str) -> bool:
        """Asks for the metadata first: it gives the size, and precise errors that a download hides behind retries."""
        url = hf.hf_hub_url(self.id, name, revision=self.revision)
        try:
            size = hf.get_hf_file_metadata(url, token=self.token, timeout=_ANSWER_SECONDS).size or 0
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            if error.response.status_code == 404:
                return False
            raise
        config.TOKENIZER_FILE_MB.check(size / config.MEGABYTE, name, "It is too large to be a tokenizer.")
        return True

    def _download_header(self, name: str, commit: str) -> Path:
        """Stream a GGUF file only as far as the end of its metadata."""
        folder = self.headers / (self.revision or "main").replace("/", "--") / commit
        if not (folder / name).is_file():
            url, header = hf.hf_hub_url(self.id, name, revision=commit), io.BytesIO()
            options: dict[str, Any] = {"headers": build_hf_headers(token=self.token), "timeout": _ANSWER_SECONDS}
            with get_session().stream("GET", url, follow_redirects=True, **options) as response:
                hf_raise_for_status(response)
                read_metadata(io.BufferedReader(_Recorded(response.iter_bytes(8192), header)).read)
            with files.staged(folder / name) as draft:
                draft.write_bytes(header.getvalue())
        return folder

    def cached(self) -> Path | None:
        revision = self.revision or "main"
        headers = sorted((self.headers / revision.replace("/", "--")).glob("*"), key=lambda path: path.stat().st_mtime)
        reference = self.cache / self.place / "refs" / revision
        commit = reference.read_text().strip() if reference.is_file() else revision
        snapshot = self.cache / self.place / "snapshots" / commit
        names = [file.name for file in snapshot.glob("*")]
        if (snapshot / self.wanted).is_file() if self.wanted else main_file(names) or COMPANION_FILES[0] in names:
            return snapshot
        return headers[-1] if headers else None


class _Recorded(io.RawIOBase):
    """A download as a file, with a copy of all that was read."""

    def __init__(self, chunks: Iterator[bytes], copy: io.BytesIO) -> None:
        self._chunks, self._copy, self._pending = chunks, copy, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or next(self._chunks, b"")
        data, self._pending = self._pending[: len(buffer)], self._pending[len(buffer) :]
        buffer[: len(data)] = data
        return self._copy.write(data)


def _explain(error: Exception, source: Source) -> str:
    page = f"https://huggingface.co/{source.location}"
    login = "download its tokenizer file and upload it here" if config.is_public() else "run `hf auth login`"
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.GatedRepoError):
        return f"This repo is gated. Accept its terms at {page} and {login}."
    if isinstance(error, errors.RepositoryNotFoundError) or status in (401, 404):
        if isinstance(error, errors.RevisionNotFoundError):
            return f"The repo has no revision {source.revision!r}. See its branches and commits at {page}"
        return f"The Hub has no such repo, or it is private. Check the spelling; for a private repo, {login}."
    if status == 403:
        return f"The Hub refused access (403). Check that your network and login may read {page}"
    if status == 429:
        return "The Hub is limiting requests (429). Try again in a few minutes."
    if status:
        return f"The Hub is having trouble ({status}). Try again later."
    if isinstance(error, TimeoutError):
        return f"The download took more than {config.DOWNLOAD_SECONDS.value} seconds. Check the network and try again."
    return "The Hub cannot be reached and there is no cached copy. Connect to the network, or use a local file."


def _trim(cache: Path) -> None:
    """Delete the oldest repos until those that strangers asked for fit their share of the disk."""
    with _trim_lock, suppress(FileNotFoundError):  # Another download may be moving its files.
        room = config.HUB_DISK_MB.value * config.MEGABYTE
        newest_first = sorted(cache.glob("models--*"), key=lambda repo: repo.stat().st_mtime, reverse=True)
        for place, repo in enumerate(newest_first):
            room -= files.size_of(repo)
            if room < 0 and place:
                shutil.rmtree(repo, ignore_errors=True)
