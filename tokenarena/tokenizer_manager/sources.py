"""What a typed name refers to: a built-in, a catalogue entry, a stored or local file, an encoding or a Hub repo."""

import difflib
import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

import regex

from tokenarena import catalogue, config
from tokenarena.backends import OPTIONS
from tokenarena.backends.baselines import BASELINES
from tokenarena.backends.folder import COMPANION_FILES
from tokenarena.errors import TokenizerError

_HUB_ID = regex.compile(
    r"(?:https://huggingface\.co/)?(?P<repo>\w[\w.-]*/\w[\w.-]*)/?(?:@(?P<revision>\w[\w./-]*))?", regex.ASCII
)


@dataclass(frozen=True)
class Reference:
    """A name as one visitor means it. With `stranger`, it may reach neither the server's files nor its Hub login."""

    name: str
    own_path: Path | None = None
    own_settings: str = ""
    stranger: bool = False


@dataclass(frozen=True)
class Source:
    """Where a tokenizer comes from. Names with equal sources share one load."""

    kind: Literal["baseline", "tiktoken", "path", "hub"]
    location: str
    revision: str | None = None
    options: tuple[tuple[str, str], ...] = ()
    stranger: bool = False
    stamp: tuple[tuple[int, int], ...] = ()  # A file that was saved again is another source.
    listing: catalogue.Listing | None = field(default=None, compare=False)


def stored_path(name: str) -> Path:
    return config.data_folder() / "tokenizers" / name


def stored_names() -> list[str]:
    return sorted(path.parent.name for path in stored_path("").glob("[!.]*/tokenizer.json"))


def resolve(reference: Reference) -> Source:
    name, _, settings = reference.name.strip().partition("?")
    if settings and not reference.stranger and not reference.own_path and os.path.lexists(reference.name):
        name, settings = reference.name, ""  # a downloaded file such as tokenizer.json?download=true
    options = tuple(sorted((_parse_settings(reference.own_settings) | _parse_settings(settings)).items()))
    if reference.own_path:
        return _path_source(reference.own_path, options, reference.stranger)
    listing = catalogue.find(name)
    # A folder that happens to be called `bert` must not change what the catalogue name means; `./bert` names it.
    if listing is None and not reference.stranger:
        path = stored_path(name) if name in stored_names() else Path(os.path.expanduser(name))  # noqa: PTH111 (it leaves an unknown ~user alone)
        if name and os.path.lexists(path):
            return _path_source(path, options, stranger=False)
    location = listing.source if listing else name
    if location in BASELINES or location.startswith("tiktoken:"):
        if options:
            raise TokenizerError(f"{name} takes no settings. Remove the part from the question mark on.")
        kind: Literal["baseline", "tiktoken"] = "baseline" if location in BASELINES else "tiktoken"
        return Source(kind, location.removeprefix("tiktoken:"), listing=listing)
    hub_id = _HUB_ID.fullmatch(location)
    if hub_id and ".." not in location and "--" not in hub_id["repo"] and not _names_a_file(hub_id["repo"]):
        stranger = reference.stranger and (listing is None or bool(options))
        return Source("hub", hub_id["repo"], hub_id["revision"], options, stranger, listing=listing)
    raise TokenizerError(_unknown_name(name, reference.stranger))


def _names_a_file(name: str) -> bool:
    return name.endswith((".json", ".txt", ".model", ".tiktoken", ".gguf"))


def _path_source(path: Path, options: tuple[tuple[str, str], ...], stranger: bool) -> Source:
    try:
        if not path.exists():
            raise TokenizerError("Its files are gone. Upload or train it again.")
        named = path / dict(options).get("file", "") if path.is_dir() else path
        beside = map(named.parent.joinpath, (*COMPANION_FILES, "merges.txt", "vocab.json"))
        files = sorted(named.iterdir()) if named.is_dir() else [named, *beside]
        stamp = tuple((file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.is_file())
    except OSError as error:
        raise TokenizerError(f"It cannot be read: {error.strerror}. Check its path and permissions.") from error
    return Source("path", str(path.absolute()), None, options, stranger, stamp)


def _parse_settings(typed: str) -> dict[str, str]:
    """`lowercase=true&pattern=a&b`. A pattern takes the rest as it is, so a regular expression needs no escaping."""
    before, has_pattern, pattern = typed.partition("pattern=")
    options = {"pattern": pattern} if has_pattern else {}
    for setting in filter(None, before.split("&")):
        key, _, value = setting.strip().partition("=")
        if key not in OPTIONS:
            raise TokenizerError(f"There is no setting {key!r}. Choose from {', '.join(OPTIONS)}.")
        if key == "file" and (PurePosixPath(value).is_absolute() or ".." in value or "\\" in value):
            raise TokenizerError("The setting file must name a file inside the repo or folder.")
        if key != "file" and value.lower() not in ("true", "false"):
            raise TokenizerError(f"The setting {key} is {value!r}. Set it to true or false.")
        options[key] = value if key == "file" else value.lower()
    return options


def _unknown_name(name: str, stranger: bool) -> str:
    names = {listing.name.casefold(): listing.name for listing in catalogue.LISTINGS}
    near = [names[match] for match in difflib.get_close_matches(name.casefold(), names, 2)]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    hub_id = "a Hub id (owner/name)"
    if stranger:
        return f"No tokenizer has this name.{hint} Pick one from the list, type {hub_id}, or upload a file."
    return f"No tokenizer or file has this name.{hint} Give a name from `tokenarena list`, {hub_id} or a path."
