"""From what the user names to files, and from a file to its stream of bytes or lines."""

import codecs
import glob
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tokenarena import config
from tokenarena.errors import TokenArenaError, first_line

STANDARD_INPUT = "-"
KINDS = ("text", "jsonl", "json", "csv", "tsv", "parquet")
_KIND_OF_SUFFIX = {f".{kind}": kind for kind in KINDS} | {".txt": "text", "": "text", ".ndjson": "jsonl", ".tab": "tsv"}
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Reading:
    """How files become documents."""

    field: str | None = None
    group_by: str | None = None
    encoding: str = "utf-8"
    per_file: bool = False
    limit: int | None = None
    kind: str | None = None  # overrides the file's ending

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise TokenArenaError(f"There is no encoding {self.encoding!r}. Try utf-8, utf-16 or cp1256.") from None
        if self.limit is not None and self.limit < 1:
            raise TokenArenaError(f"The limit is {self.limit}. Give 1 or more documents, or no limit.")
        if self.kind is not None and self.kind not in KINDS:
            raise TokenArenaError(f"There is no input format {self.kind!r}. Choose from {', '.join(KINDS)}.")

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


@dataclass(frozen=True)
class File:
    location: str  # an absolute path, an hf:// path, or "-"
    size: int = 0

    @property
    def name(self) -> str:
        return "standard input" if self.location == STANDARD_INPUT else Path(self.location).name

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def kind(self, reading: Reading) -> str:
        return reading.kind or _KIND_OF_SUFFIX.get(self.suffix, "text")

    def open(self) -> IO[bytes]:
        if self.location == STANDARD_INPUT:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        if self.location.startswith("hf://"):
            return io.BufferedReader(_hub_files().open(self.location, "rb"))
        return Path(self.location).open("rb")


def _hub_files() -> Any:
    from huggingface_hub import HfFileSystem

    return HfFileSystem()


def find_files(source: str, *, any_ending: bool = False) -> tuple[list[File], list[str]]:
    """The files that a path, folder, glob or hf:// path names, and notices on what was passed over."""
    if source == STANDARD_INPUT:
        return [File(source)], []
    found, is_folder = _find_on_hub(source) if source.startswith("hf://") else _find_on_disk(source)
    chosen = [file for file in found if any_ending or not is_folder or file.suffix in _KIND_OF_SUFFIX]
    if not chosen:
        if is_folder:
            raise TokenArenaError(f"{source} holds no .txt, .jsonl, .json, .csv, .tsv or .parquet file. Give a glob.")
        raise TokenArenaError(f"No file matches {source[:200]}. Check the path.")
    others = sorted({file.suffix for file in set(found) - set(chosen)})
    passed = (
        f"Passed over {len(found) - len(chosen)} file(s) in {source} ending in {', '.join(others)}; a glob reads them."
    )
    return chosen, [passed] if others else []


def _find_on_disk(source: str) -> tuple[list[File], bool]:
    path = Path(source).expanduser()
    with explained(source[:200], Reading()):
        if path.exists() and not path.is_dir():
            return [File(str(path.absolute()), path.stat().st_size)], False
        pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
        paths = sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207 (it leaves hidden files out)
        return [File(str(one.absolute()), one.stat().st_size) for one in paths if one.is_file()], path.is_dir()


def _find_on_hub(source: str) -> tuple[list[File], bool]:
    hub = _hub_files()
    try:
        is_folder = not glob.has_magic(source) and hub.isdir(source)
        found = hub.find(source, detail=True) if is_folder else hub.glob(source, detail=True)
    except Exception as error:
        raise TokenArenaError(
            f"Cannot list {source} ({first_line(error)}). Check the path and your Hub login."
        ) from error
    shown = {path: info for path, info in found.items() if info["type"] == "file" and "/." not in path}
    return [File(f"hf://{path}", info["size"]) for path, info in sorted(shown.items())], is_folder


def unpacked(stream: Any) -> IO[bytes]:
    """The bytes of a buffered stream, through gzip if it starts like that."""
    return gzip.GzipFile(fileobj=stream) if is_gzip(stream) else stream  # type: ignore[return-value]


def is_gzip(stream: Any) -> bool:
    return bool(stream.peek(2).startswith(_GZIP))


def as_text(stream: IO[bytes], reading: Reading, newline: str | None = "") -> IO[str]:
    return io.TextIOWrapper(stream, "utf-8-sig" if reading.is_utf8 else reading.encoding, newline=newline)


def lines_of(text: IO[str], name: str) -> Iterator[str]:
    """Lines with their ends. Limits are checked as the text is read, so an endless line or a gzip bomb ends quickly."""
    longest, room = config.DOCUMENT_CHARS.value + 2, config.CORPUS_MB.value * config.MEGABYTE
    while line := text.readline(longest + 1):
        room -= len(line)
        if len(line) > longest:
            raise config.DOCUMENT_CHARS.exceeded(f"A line of {name}", "Break it into shorter documents.")
        if room < 0:
            raise corpus_too_large()
        yield line


def corpus_too_large() -> TokenArenaError:
    return config.CORPUS_MB.exceeded("The corpus", "Use a part of it, or set a limit on documents.")


@contextmanager
def explained(name: str, reading: Reading) -> Iterator[None]:
    """Put what can go wrong in reading a file into the user's terms."""
    try:
        yield
    except UnicodeError as error:
        raise TokenArenaError(
            f"{name} is not {reading.encoding} text. Name its encoding with --encoding, such as utf-16 or cp1256."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TokenArenaError(f"{name} is a gzip file that is cut short or damaged. Get it again.") from error
    except OSError as error:
        raise TokenArenaError(f"Cannot read {name}: {error.strerror or first_line(error)}. Check the file.") from error


def read_whole(file: File, reading: Reading, limit: config.Limit) -> str:
    """A file as one text, with its line ends as they are."""
    with explained(file.name, reading), file.open() as stream:
        text = as_text(unpacked(stream), reading).read(limit.value + 1)
    limit.check(len(text), file.name, "Benchmark it as a corpus, with a document per line.")
    return text
