"""One model: checked against its tokenizer before any long work, and then written again with other rows."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from tokenarena import config, files, tokenizer_manager, utils
from tokenarena.backends.folder import main_file
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import Tokenizer
from tokenarena.weights import configs, layout
from tokenarena.weights.sources import Folder, open_source
from tokenarena.weights.tensor_files import TensorFile, from_floats, to_floats

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_CONFIGS = ("config.json", "generation_config.json")
_COPIED = regex.compile(
    r"(?i)(?:\w*processor_config|normalizer|modules|\w*sentence\w*)\.json|chat_template\.(?:json|jinja)|[^/]*\.py"
    r"|(?:\d+_\w+|additional_chat_templates)/\w[^/]*|(?:licen[cs]e|notice|use_policy)[^/]*"
)
_ROWS_AT_ONCE = 4_096


@dataclass(frozen=True)
class WeightsChange:
    model: str
    tensors: list[str]
    rows_before: int
    rows: int
    parameters_before: int
    parameters_added: int  # negative for those removed


class Rows(NamedTuple):
    """The new table: for each row the old one that it copies, and for the new rows the old ones to take the mean of."""

    copied: np.ndarray
    means: dict[int, list[int]]
    new_id: configs.NewId


class Model:
    def __init__(self, name: str, tokenizer: Tokenizer, output: Path) -> None:
        if config.is_public():
            raise TokenArenaError("A public host does not rewrite weights. Run Tokenizer Arena on your own machine.")
        self.name, self._source = name, open_source(name)
        if isinstance(self._source, Folder) and output.resolve().is_relative_to(self._source.path.resolve()):
            raise TokenArenaError(
                f"{output} is inside the model's folder, which is never changed. Choose another place."
            )
        self._names = self._source.names()
        self._configs = {one: self._json(one) for one in _CONFIGS if one in self._names}
        self._files = self._weight_files()
        settings = self._configs.get("config.json", {})
        if settings.get("quantization_config") or settings.get("quantization"):
            raise layout.quantised(name)
        if (rows := configs.rows_in(settings)) is None:
            raise TokenArenaError(f"{name} has no config.json with a vocab_size. Give a model that transformers saved.")
        self.rows = rows
        self._tensors = {key: one for file in self._files for key, one in self._source.tensors(file).items()}
        layout.check_not_quantised(self._tensors, name)
        self._axes = layout.vocabulary_axes(self._tensors, rows, name)
        self.own_tokenizer = self._checked_against(tokenizer)
        self._check_room(output)

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._source.fetch(name).read_bytes()))
        except TokenArenaError:
            raise
        except (OSError, ValueError, TypeError) as error:
            raise TokenArenaError(f"{name} of {self.name} is no valid JSON object. Mend it.") from error

    def _weight_files(self) -> list[str]:
        if _WHOLE in self._names:
            return [_WHOLE]
        if _INDEX in self._names:
            shards = sorted(set(map(str, dict(self._json(_INDEX).get("weight_map") or {}).values())))
            if absent := [shard for shard in shards if shard not in self._names or "/" in shard]:
                raise TokenArenaError(f"{self.name} lacks {absent[0]}, which its index names. Download it again.")
            return shards
        if any(name.endswith((".bin", ".pt", ".pth", ".ckpt", ".pkl")) for name in self._names):
            raise TokenArenaError(
                f"The weights of {self.name} are pickled, and a pickle can run code. Save them as safetensors."
            )
        if any(name.endswith(".gguf") for name in self._names):
            raise layout.quantised(self.name)
        raise TokenArenaError(
            f"{self.name} has no {_WHOLE}. Give a whole model that transformers saved, and no adapter."
        )

    def _checked_against(self, tokenizer: Tokenizer) -> Tokenizer | None:
        """Gives the model's own tokenizer, if it has one."""
        own = tokenizer_manager.load(self._as_a_name()) if main_file(self._names) else None
        # Some models ship with a special token that they have no row for.
        needed = 1 + max(one.id for one in tokenizer.backend.vocabulary() if not own or one.kind == "ordinary")
        if own and own.backend.vocabulary_hash() != tokenizer.backend.vocabulary_hash():
            fault = "its own tokenizer has other tokens or ids"
        # Tables are often rounded up. Without the model's tokenizer, the size is all there is to go by.
        elif needed > self.rows or (not own and self.rows - needed > max(256, self.rows // 50)):
            fault = f"it has rows for {self.rows:,} tokens, and the tokenizer has {needed:,}"
        else:
            return own
        raise TokenArenaError(
            f"The vocabulary of {self.name} is not that of {tokenizer.name}: {fault}. Give its own tokenizer."
        )

    def _as_a_name(self) -> str | Path:
        return self._source.path if isinstance(self._source, Folder) else self.name

    def _check_room(self, output: Path) -> None:
        needed = sum(one.stop - one.start for one in self._tensors.values())
        if needed > shutil.disk_usage(next(filter(Path.exists, output.absolute().parents))).free:
            raise TokenArenaError(
                f"The new model needs {needed // config.MEGABYTE:,} MB, more than is free there. Make room."
            )

    def named_ids(self) -> set[int]:
        return set().union(*map(configs.named_ids, self._configs.values()))

    def extended(self, first_id: int, old_ids: Sequence[list[int]]) -> Rows:
        """New tokens take the spare rows first. One that the base could not spell starts at the mean of all."""
        copied = np.minimum(np.arange(max(self.rows, first_id + len(old_ids))), self.rows - 1)
        return Rows(
            copied, {at: own or list(range(first_id)) for at, own in enumerate(old_ids, first_id)}, lambda old: old
        )

    def pruned(self, kept: list[int]) -> Rows:
        return Rows(np.minimum(kept, self.rows - 1), {}, {old: new for new, old in enumerate(kept)}.get)

    def change(self, rows: Rows) -> WeightsChange:
        """A table that is tied to another counts once, even where the files hold both."""
        settings = self._configs["config.json"]
        distinct: dict[object, str] = {}
        for name in self._axes:
            is_table = len(self._tensors[name].shape) == 2 and not self._axes[name]
            is_own = is_table and settings.get("tie_word_embeddings") is False and not layout.is_input(name)
            distinct.setdefault((is_table, is_own), name)
        repeats = sum(self._tensors[name].parameters for name in self._axes if name not in distinct.values())
        per_row = sum(self._tensors[name].parameters // self.rows for name in distinct.values())
        before = sum(one.parameters for one in self._tensors.values()) - repeats
        return WeightsChange(
            self.name, list(self._axes), self.rows, len(rows.copied), before, per_row * (len(rows.copied) - self.rows)
        )

    def write(self, folder: Path, rows: Rows, tell: Progress) -> None:
        total, done = sum(one.stop - one.start for one in self._tensors.values()), 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            tell("Writing the weights", done / total)

        for name in self._files:
            tell(f"Fetching {name}", done / total)
            file = TensorFile(self._source.fetch(name))
            shapes = {
                key: (*one.shape[: self._axes[key]], len(rows.copied), *one.shape[self._axes[key] + 1 :])
                for key, one in file.tensors.items()
                if key in self._axes
            }
            file.rewrite(folder / name, shapes, lambda key, file=file: self._new_table(file, key, rows), advance)  # type: ignore[misc]
        written = {
            name: configs.updated(one, self.rows, len(rows.copied), rows.new_id) for name, one in self._configs.items()
        }
        written["config.json"].pop("tokenizer_class", None)
        if self._files != [_WHOLE]:
            written[_INDEX] = self._new_index(folder)
        for name, content in written.items():
            files.write_text(folder / name, json.dumps(content, indent=2) + "\n")
        for name in filter(_COPIED.fullmatch, self._names):
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(self._source.fetch(name), folder / name)

    def _new_table(self, file: TensorFile, name: str, rows: Rows) -> Iterator[np.ndarray]:
        """Old rows are never converted, so they stay bit for bit."""
        old, dtype = file.read(name).reshape(self.rows, -1), file.tensors[name].dtype
        for start in range(0, len(rows.copied), _ROWS_AT_ONCE):
            block = old[rows.copied[start : start + _ROWS_AT_ONCE]]
            for at in rows.means.keys() & range(start, start + len(block)):
                parts = utils.batches(rows.means[at], _ROWS_AT_ONCE, lambda _: 1)
                total = sum(to_floats(old[part], dtype).sum(0, np.float64) for part in parts)
                block[at - start] = from_floats(np.asarray(total) / len(rows.means[at]), dtype)
            yield block

    def _new_index(self, folder: Path) -> dict[str, Any]:
        index = self._json(_INDEX)
        tensors = [one for name in self._files for one in TensorFile(folder / name).tensors.values()]
        sizes = dict(index.get("metadata") or {}) | {"total_size": sum(one.stop - one.start for one in tensors)}
        if "total_parameters" in sizes:
            sizes["total_parameters"] += sum(one.parameters for one in tensors) - sum(
                one.parameters for one in self._tensors.values()
            )
        return index | {"metadata": sizes}
