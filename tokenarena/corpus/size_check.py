"""Refuses a corpus past the size limit before any work on it. The readers would notice only when they got that far."""

from contextlib import suppress

from tokenarena import config
from tokenarena.corpus import formats
from tokenarena.corpus.files import texts
from tokenarena.corpus.files.inputs import Slice
from tokenarena.corpus.stream import Stream
from tokenarena.errors import TokenArenaError
from tokenarena.options.reading import Reading

_QUICK_TO_READ = 1_000 * config.MEGABYTE  # Under a higher limit, to look ahead would itself be long work.


def check_size(stream: Stream) -> None:
    """Read through the stream's files, as far as the limit. The stream itself is left unread."""
    limit = config.CORPUS_MB.value * config.MEGABYTE
    if limit > _QUICK_TO_READ or stream.reading.limit or not stream.can_be_read_again:
        return
    local = [part for part in stream.slices if not part.file.location.startswith("hf://")]  # Download nothing twice.
    if _may_be_too_large(local, stream.reading, limit):
        for _ in Stream(local, stream.reading):  # It refuses the first document past the limit.
            pass


def _may_be_too_large(parts: list[Slice], reading: Reading, limit: int) -> bool:
    """Judge by the characters of the files, markup included. That is far quicker than to read their documents."""
    total = 0
    for part in parts:
        is_text = Reading.encoding in formats.FORMATS[formats.kind_of(part.file, reading)].options
        if not is_text:
            return True
        characters = _characters_in(part, reading, limit)
        if characters > limit:  # For a single file the limit counts markup too, as `Source` does.
            raise texts.corpus_too_large()
        total += characters
        if total > limit:
            return True
    return False


def _characters_in(part: Slice, reading: Reading, limit: int) -> int:
    """Count the characters of a file once unpacked, and stop just past the limit."""
    characters = 0
    with suppress(TokenArenaError):  # Its reader says what is wrong with it.
        for chunk in texts.chunks_of(part.file, reading.encoding, lambda notice: None):
            characters += len(chunk)
            if characters > limit:
                break
    return characters
