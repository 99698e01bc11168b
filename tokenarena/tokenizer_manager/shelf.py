"""One visitor's own tokenizers and files, as a layer over the shared cache."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import regex

from tokenarena import catalogue, config, files
from tokenarena.errors import TokenArenaError
from tokenarena.tokenizer_manager import load
from tokenarena.tokenizer_manager.sources import Reference, stored_names, stored_path

_TRAINED_NAME = regex.compile(r"\w[\w .+-]{0,59}(?<![ .])")


class Shelf:
    """Uploads last as long as the shelf. So do trained tokenizers on a public host; locally they are kept for good."""

    def __init__(self, parent: Path | None = None) -> None:
        self.public = config.is_public()
        self._scratch = tempfile.TemporaryDirectory(prefix="shelf-", dir=parent)  # deleted with the shelf
        self.folder = Path(self._scratch.name)
        self._uploads: dict[str, Reference] = {}

    def names(self) -> list[str]:
        return [*self.trained_names(), *self._uploads]

    def trained_names(self) -> list[str]:
        if not self.public:
            return stored_names()
        return sorted(path.parent.name for path in self.folder.glob("trained/[!.]*/tokenizer.json"))

    def reference(self, name: str) -> Reference:
        bare = name.partition("?")[0]
        if upload := self._uploads.get(bare):
            return Reference(name, upload.own_path, upload.own_settings, self.public)
        own_path = self.trained_path(bare) if self.public and bare in self.trained_names() else None
        return Reference(name, own_path, stranger=self.public)

    def references(self, names: Iterable[str] | None) -> list[Reference]:
        return [self.reference(str(name)) for name in names or []]

    def _keep(self, uploads: list[Path]) -> Path:
        """Move uploaded files out of the server's shared upload folder into a new folder of this visitor's."""
        try:
            total = files.size_of(self.folder) + sum(upload.stat().st_size for upload in uploads)
            config.VISITOR_MB.check(total / config.MEGABYTE, "The size of your files", "Reload the page to start anew.")
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            for upload in uploads:
                shutil.move(upload, folder / upload.name)
            return folder
        except FileNotFoundError as error:
            raise TokenArenaError("The upload did not arrive. Upload the file again.") from error
        finally:
            for upload in uploads:
                upload.unlink(missing_ok=True)

    def add_tokenizer(self, uploads: list[Path], settings: str = "") -> str:
        """Take in the files of one tokenizer, and return the name under which it is now known."""
        if not uploads:
            raise TokenArenaError("No file is chosen. Upload a tokenizer's file, with its config if it has one.")
        folder = self._keep(uploads)
        largest = max(folder.iterdir(), key=lambda file: file.stat().st_size)
        name = stem = largest.name.replace("?", "_").strip()
        number = 1
        while name in self.names() or catalogue.find(name):
            number += 1
            name = f"{stem} ({number})"
        reference = Reference(name, folder, settings.strip().removeprefix("?"), self.public)
        try:
            load(reference)
        except TokenArenaError:
            shutil.rmtree(folder)
            raise
        self._uploads[name] = reference
        return name

    def trained_path(self, name: str) -> Path:
        return self.folder / "trained" / name if self.public else stored_path(name)

    def place_for_trained(self, name: str) -> Path:
        """The folder for a new tokenizer of this name."""
        if not _TRAINED_NAME.fullmatch(name):
            raise TokenArenaError("Give the tokenizer a name of up to 60 letters, digits, spaces, dots and dashes.")
        if name.casefold() in map(str.casefold, self.names()) or catalogue.find(name):
            raise TokenArenaError(f"A tokenizer named {name} exists already. Choose another name, or delete that one.")
        config.VISITOR_MB.check(files.size_of(self.folder) / config.MEGABYTE, "The size of your files", "Delete some.")
        return self.trained_path(name)

    def delete_trained(self, name: str) -> None:
        if name not in self.trained_names():
            raise TokenArenaError("Choose one of your trained tokenizers first.")
        shutil.rmtree(self.trained_path(name))
