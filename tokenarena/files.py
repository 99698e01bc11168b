"""Writing files so that a failure leaves the old content, or nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tokenarena.errors import TokenArenaError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder written there becomes `target` only if the block succeeds."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
            draft = Path(scratch) / target.name
            yield draft
            draft.replace(target)
    except OSError as error:
        raise TokenArenaError(f"Cannot write {target}: {error.strerror or error}. Choose another place.") from error


def write_text(target: Path, text: str) -> None:
    with staged(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def size_of(path: Path) -> int:
    """The bytes in a file, or under a folder with links left out."""
    if path.is_file():
        return path.stat().st_size
    total = 0
    with suppress(FileNotFoundError):
        for file in path.rglob("*"):
            with suppress(FileNotFoundError):  # Other threads move and delete files meanwhile.
                total += file.stat().st_size if file.is_file() and not file.is_symlink() else 0
    return total
