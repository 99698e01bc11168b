"""From a file to its bytes, its text and its lines. Every file that holds text is read here."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, cast

import webencodings
from xopen import xopen

from tokenarena import config
from tokenarena.corpus.files import garbling
from tokenarena.corpus.files.inputs import File
from tokenarena.errors import TokenArenaError, first_line
from tokenarena.options.reading import Reading

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Notify = Callable[[str], None]
_BLOCK = 1 << 18
_NOT_TEXT = {
    b"%PDF-": "a PDF. Save its text as a .txt file",
    b"PK\x03\x04": "a zip, Word or Excel file. Unpack it, save it as text, or end a workbook's name in .xlsx",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file. Save it as text, or end a workbook's name in .xls",
    b"{\\rtf1": "an RTF document. Save its text as a .txt file",
    b"PAR1\x15": "a Parquet file. End its name in .parquet",
    b"ARROW1\0": "an Arrow file. End its name in .arrow",
    b"\xff\xff\xff\xff": "an Arrow stream, or another file that is not text. End an Arrow stream's name in .arrow",
    b"SQLite format 3\0": "an SQLite database. Export its text as CSV",
}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_SAMPLE_CHARS = 4_096


class _Unpacked(io.RawIOBase):
    """A decompressor's stream, with one error of ours in place of the many that decompressors raise."""

    def __init__(self, stream: io.BufferedIOBase, name: str) -> None:
        self._stream, self._name = stream, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            if isinstance(error, MemoryError | TokenArenaError) or getattr(error, "errno", None):
                raise
            raise TokenArenaError(f"{self._name} is compressed, and cut short or damaged. Get it again.") from error


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Put what can go wrong in reading a file into the user's terms."""
    try:
        yield
    except OSError as error:
        raise TokenArenaError(f"Cannot read {name}: {error.strerror or first_line(error)}. Check the file.") from error


def unpacked(stream: io.BufferedReader, name: str) -> io.BufferedReader:
    """Return the stream itself, unless it starts like gzip, bzip2, xz or zstd."""
    if stream.peek(len(_LFS_POINTER)).startswith(_LFS_POINTER):
        raise TokenArenaError(f"{name} is only a pointer of Git LFS. Fetch the file itself with `git lfs pull`.")
    content = cast(io.BufferedIOBase, xopen(stream, "rb", threads=0))
    if content is stream:
        return stream
    return io.BufferedReader(_Unpacked(content, name))


@contextmanager
def opened(file: File) -> Iterator[io.BufferedReader]:
    with explained(file.name), file.open() as stream:
        yield unpacked(stream, file.name)


def blocks_of(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    """Return the bytes in blocks. A file that starts like a known format that is not text is refused."""
    head = stream.peek(16)
    for magic, description in _NOT_TEXT.items():
        if head.startswith(magic):
            raise TokenArenaError(f"{name} is {description}.")
    return iter(partial(stream.read1, _BLOCK), b"")


def decoded(blocks: Iterable[bytes], encoding: str | None, name: str, notify: Notify) -> Iterator[str]:
    """Yield the text in chunks, without a byte-order mark. Such a mark wins over a code page that is named."""
    expected = encoding or "UTF-8"
    codec = codecs.lookup(expected)
    blocks = iter(blocks)
    first_block = next(blocks, b"")
    # A code page decodes any bytes at all, so nothing else would show that it is the wrong one.
    if not codec.name.startswith("utf-8") and garbling.is_unmarked_utf8(first_block):
        raise NotText(f"{name} is UTF-8 text, and not {expected}. ", Reading.encoding.left_out(), ".")
    blocks = chain([first_block], blocks)
    try:
        if encoding and codec.name.startswith(("utf-16", "utf-32")):
            chunks = codecs.iterdecode(blocks, encoding)
        else:
            chunks, used = webencodings.iter_decode(blocks, webencodings.Encoding(expected, codec), errors="strict")
            expected = used.name.upper()
        opening = ""
        for chunk in chunks:
            opening += chunk
            if len(opening) >= _SAMPLE_CHARS:
                break
        if garbling.is_unmarked_utf16(opening[:_SAMPLE_CHARS]):
            raise NotText(
                f"{name} is not {expected} text: every other character is a control, as in UTF-16 without a "
                "byte-order mark. Name its encoding with ",
                Reading.encoding,
                ", such as utf-16-le, utf-16-be or utf-32.",
            )
        yield from watched(chain([opening.removeprefix("\ufeff")], chunks), name, notify)
    except UnicodeError as error:
        raise wrong_encoding(name, expected) from error


def watched(chunks: Iterable[str], name: str, notify: Notify) -> Iterator[str]:
    """Yield the chunks that are not empty, with a notice if one holds a NUL."""
    for chunk in filter(None, chunks):
        if "\0" in chunk:
            notify(garbling.controls_notice(name))
        yield chunk


class NotText(TokenArenaError):
    """A file's bytes are not in the encoding that it is read with."""


def wrong_encoding(name: str, expected: str) -> NotText:
    return NotText(
        f"{name} is not {expected} text. If it is text, name its encoding with ",
        Reading.encoding,
        ", such as cp1256 or utf-16-le.",
    )


def chunks_of(file: File, encoding: str | None, notify: Notify) -> Iterator[str]:
    with opened(file) as stream:
        yield from decoded(blocks_of(stream, file.name), encoding, file.name, notify)


def lines_in(chunks: Iterable[str], name: str) -> Iterator[list[str]]:
    """Yield lines with their ends, a chunk's worth at a time. An endless line is refused as soon as it is too long."""
    longest = config.DOCUMENT_CHARS.value + len("\r\n")
    unfinished = ""
    for chunk in chunks:
        lines = io.StringIO(unfinished + chunk, newline="").readlines()
        if max(map(len, lines)) > longest:
            raise config.DOCUMENT_CHARS.exceeded(f"A line of {name}", "Break it into shorter documents.")
        unfinished = "" if lines[-1].endswith("\n") else lines.pop()
        yield lines
    if unfinished:
        yield [unfinished]


def whole(chunks: Iterable[str], name: str, limit: config.Limit) -> str:
    """Return a file as one text, with its line ends as they are."""
    taken, length = [], 0
    for chunk in chunks:
        taken.append(chunk)
        length += len(chunk)
        limit.check(length, name, "Benchmark it as a corpus, with a document per line.")
    return "".join(taken)


def corpus_too_large() -> TokenArenaError:
    advice = "A compressed file counts as unpacked. Use a part of the corpus, or set a limit on documents."
    return config.CORPUS_MB.exceeded("The corpus", advice)
