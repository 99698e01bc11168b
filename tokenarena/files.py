"""Writing files so that a failure leaves the old content, or nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tokenarena.errors import TokenArenaError

_OPEN_FILE_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder written there becomes `target` only if the block succeeds.

    A link is followed and stays a link. A file that is replaced keeps its mode and owner.
    """
    with _explained(target):
        real = Path(os.path.realpath(target))
        real.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".partial-") as scratch:
            draft = Path(scratch) / real.name
            yield draft
            if real.is_file():
                _copy_permissions(real, draft)
            draft.replace(real)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_bytes(target: Path, content: bytes) -> None:
    check_writable(target)
    if _is_stream(target):
        with _explained(target), target.open("ab") as stream:
            stream.write(content)
        return
    with staged(target) as draft:
        draft.write_bytes(content)


def check_writable(target: Path) -> None:
    """Call it before a long run too, so that the run does not end with nowhere to go."""
    with _explained(target):
        real = Path(os.path.realpath(target))
        folder = next(filter(os.path.lexists, real.parents), real)
        if target.is_dir():
            obstacle = "it is a folder"
        elif real.is_symlink():
            obstacle = "it is a link that leads back to itself"
        elif target.exists() and not os.access(target, os.W_OK):
            obstacle = "it is read-only"
        elif not _is_stream(target) and not (folder.is_dir() and os.access(folder, os.W_OK)):
            obstacle = f"{folder} is not a folder that you may write to"
        else:
            return
    raise TokenArenaError(f"Cannot write {target}: {obstacle}. Choose another place.")


def _is_stream(target: Path) -> bool:
    """A pipe or device is written in place. So is /dev/stdout, even where the shell has pointed it at a file."""
    if not target.is_file():
        return target.exists()
    if target.absolute().parent in _OPEN_FILE_FOLDERS:
        return True
    return target.is_symlink() and _is_stream(target.parent / target.readlink())


def _copy_permissions(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # Only root may give a file away.
            os.chown(new, old.stat().st_uid, old.stat().st_gid)
    shutil.copymode(old, new)


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TokenArenaError(f"Cannot write {target}: {error.strerror or error}. Choose another place.") from error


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
