"""The verbs that make a tokenizer: train and extend."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from tokenarena import catalogue, config, tokenizer_manager
from tokenarena.analysis.results import Report
from tokenarena.analysis.run import Settings
from tokenarena.analysis.signature import signature
from tokenarena.api.corpora import benchmark
from tokenarena.api.strictness import check_strictly
from tokenarena.backends.companions import Companions
from tokenarena.backends.forwarding import ContainedBackend
from tokenarena.backends.tokenizer_json import JsonBackend
from tokenarena.corpus import Documents, Fields, Reading, Sources, cleaning
from tokenarena.corpus.log import Read
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import Tokenizer, TokenizerLike
from tokenarena.training import findings, saving
from tokenarena.training.extension import Base
from tokenarena.training.holdout import DEFAULT_SHARE, HoldOut
from tokenarena.training.models import Spec, train_sizes
from tokenarena.training.recipe import DEFAULT_MIN_FREQUENCY, DEFAULT_VOCAB_SIZE, ROLES, Recipe, check_positive
from tokenarena.training.results import Extension, SweepPoint, Training
from tokenarena.utils import several

_DOCUMENTS_PER_UPDATE = 500


def train(
    corpus: Sources,
    output: str | os.PathLike[str],
    *,
    vocab_size: int = DEFAULT_VOCAB_SIZE,
    model: str = "bpe",
    min_frequency: int = DEFAULT_MIN_FREQUENCY,
    normalization: str | None = None,
    clean: Sequence[str] = (),
    special_tokens: Sequence[str] = (),
    sweep: Sequence[int] = (),
    tokenizers: Sequence[TokenizerLike] = (),
    hold_out: float = DEFAULT_SHARE,
    loss_limit: float = config.DEFAULT_LOSS_LIMIT,
    name: str | None = None,
    field: Fields = None,
    no_header: bool = False,
    input_format: str | None = None,
    encoding: str | None = None,
    per_file: bool = False,
    limit: int | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Training:
    """Train a tokenizer, and save it.

    Args:
        corpus: A path, folder or glob, a list of `Path`s, or any iterable of documents.
        output: A tokenizer.json if it ends in .json, or else a folder for `AutoTokenizer`. It must not exist.
        vocab_size: The number of entries, with the 256 bytes and the special tokens.
        model: "bpe", "unigram" or "wordpiece".
        min_frequency: A pair that occurs less often is not merged.
        normalization: "NFC", "NFD" or "NFKC". By default the text stays as it is.
        clean: The presets "hindi" and "arabic", or single steps such as "arabic-diacritics".
        special_tokens: More of them, after the five usual ones.
        sweep: Further sizes to measure on the held-out documents.
        tokenizers: Others to measure beside it on the held-out documents.
        hold_out: The share of the corpus that is kept out of training, to measure on.
        loss_limit: A tokenizer that loses a larger share of the held-out text has no rank.
        name: What the report calls it. By default its path.
        field: The column, key or dotted path that holds the text, such as "translation.ar". A list of them is joined.
        no_header: The table has no header, so `field` is a column's number, counted from 1.
        input_format: How to read the files, such as "csv", where their ending does not say it.
        encoding: Of the files, such as "cp1256". By default UTF-8, or what a byte-order mark says.
        per_file: Take each text file as one document, not each line.
        limit: Take only the first documents.
        strict: Raise an error if a tokenizer fails or a record is left out.
        progress: Called with a description, and the fraction done or None.
    """
    special = tuple(dict.fromkeys([*ROLES.values(), *several(special_tokens)]))
    form = normalization.upper() if normalization else None
    recipe = Recipe(model.lower(), vocab_size, min_frequency, form, several(clean), special)
    for size in sweep:
        recipe.check_size(size)
    sizes = sorted({vocab_size, *sweep})
    config.TOKENIZERS.check(len(sizes), "The sweep", "Choose fewer sizes.")
    if sweep and not hold_out:
        raise TokenArenaError("A sweep is measured on held-out documents. Hold some out, or leave out the sweep.")
    reading = Reading(field, None, encoding, per_file, limit, input_format, no_header)
    work = _Workbench(corpus, reading, output, name, hold_out, loss_limit, progress)
    rivals = _rivals(tokenizers, beside=1)

    specs = train_sizes(recipe, work.documents(), sizes)
    spec = specs[vocab_size]
    trained = _loaded(work.name, spec)
    evaluation = work.evaluate([trained, *rivals])
    if strict:
        check_strictly(work.read, evaluation)
    curve = work.evaluate([_loaded(str(size), specs[size]) for size in sizes]) if sweep else None
    info = trained.backend.info
    signed = work.signature(
        [trained],
        evaluation,
        model=recipe.model,
        vocab_size=vocab_size,
        min_frequency=min_frequency,
        normalization=form,
        clean=",".join(recipe.clean) or None,
    )
    saving.save(work.output, spec, info, signed)
    return Training(
        signature=signed,
        tokenizer=work.name,
        algorithm=info.algorithm,
        requested=vocab_size,
        vocab_size=info.vocab_size,
        merges=len(spec["model"]["merges"]) if recipe.model == "bpe" else None,
        documents=work.split.trained_on,
        held_out=len(work.split.held_out),
        evaluation=evaluation,
        read=work.read,
        notices=findings.why_smaller(recipe, info.vocab_size) + work.notices(evaluation),
        special_tokens=info.special_tokens,
        changes=cleaning.changes(form, recipe.clean),
        first_merges=findings.first_merges(spec),
        sweep=_sweep_points(curve) if curve else [],
    )


def extend(
    tokenizer: TokenizerLike,
    corpus: Sources,
    output: str | os.PathLike[str],
    *,
    add: int,
    min_frequency: int = DEFAULT_MIN_FREQUENCY,
    tokenizers: Sequence[TokenizerLike] = (),
    hold_out: float = DEFAULT_SHARE,
    loss_limit: float = config.DEFAULT_LOSS_LIMIT,
    name: str | None = None,
    field: Fields = None,
    no_header: bool = False,
    input_format: str | None = None,
    encoding: str | None = None,
    per_file: bool = False,
    limit: int | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Extension:
    """Add entries to a BPE tokenizer by continuing its merges on the corpus. Every old id keeps its meaning.

    Args:
        tokenizer: The base: a name, a path or an object.
        corpus: A path, folder or glob, a list of `Path`s, or any iterable of documents.
        output: A tokenizer.json if it ends in .json, or else a folder for `AutoTokenizer`. It must not exist.
            The old ids of each new token are written beside it.
        add: The number of new entries.
        min_frequency: A pair that occurs less often is not merged.
        tokenizers: Others to measure beside it on the held-out documents.
        hold_out: The share of the corpus that is kept out of training, to measure on.
        loss_limit: A tokenizer that loses a larger share of the held-out text has no rank.
        name: What the report calls it. By default its path.
        field: The column, key or dotted path that holds the text, such as "translation.ar". A list of them is joined.
        no_header: The table has no header, so `field` is a column's number, counted from 1.
        input_format: How to read the files, such as "csv", where their ending does not say it.
        encoding: Of the files, such as "cp1256". By default UTF-8, or what a byte-order mark says.
        per_file: Take each text file as one document, not each line.
        limit: Take only the first documents.
        strict: Raise an error if a tokenizer fails or a record is left out.
        progress: Called with a description, and the fraction done or None.
    """
    check_positive(add, "The number of entries to add")
    check_positive(min_frequency, "The minimum frequency")
    config.VOCAB_SIZE.check(add, "The number of entries to add", "Ask for fewer.")
    reading = Reading(field, None, encoding, per_file, limit, input_format, no_header)
    work = _Workbench(corpus, reading, output, name, hold_out, loss_limit, progress)
    listing = saving.new_tokens_path(work.output)
    saving.check_free(listing)
    work.tell("Loading the tokenizer", None)
    old = tokenizer_manager.load(tokenizer)
    rivals = [one for one in _rivals(tokenizers, beside=2) if tokenizer_manager.name_of(one) != old.name]

    base = Base(old.name, old.backend)
    additions = base.learn(base.count_words(work.documents()), add, min_frequency)
    spec = base.extended(additions)
    new = _loaded(work.name, spec)
    evaluation = work.evaluate([old, new, *rivals])
    if strict:
        check_strictly(work.read, evaluation)
    english = benchmark((files("tokenarena.training") / "english.txt").read_text("utf-8").splitlines(), [old, new])
    floor, cap = findings.split_cap(base, evaluation[old.name], work.split.held_out) if evaluation else (None, [])
    new_tokens = findings.new_tokens(new.backend, base.next_id, additions)
    signed = work.signature([old, new], evaluation, add=add, min_frequency=min_frequency)
    saving.save(work.output, spec, old.backend.info, signed, [asdict(token) for token in new_tokens])
    return Extension(
        signature=signed,
        tokenizer=work.name,
        algorithm=new.backend.info.algorithm,
        requested=add,
        vocab_size=new.backend.info.vocab_size,
        merges=len(spec["model"]["merges"]),
        documents=work.split.trained_on,
        held_out=len(work.split.held_out),
        evaluation=evaluation,
        read=work.read,
        notices=cap + findings.why_fewer(len(additions), add, min_frequency) + work.notices(evaluation),
        base=old.name,
        added=len(additions),
        english=english,
        fertility_floor=floor,
        new_tokens=new_tokens,
        new_tokens_file=listing.name,
    )


class _Workbench:
    """What both verbs do: check the output, read the corpus with some documents held out, and measure on those."""

    def __init__(
        self,
        corpus: Sources,
        reading: Reading,
        output: str | os.PathLike[str],
        name: str | None,
        hold_out: float,
        loss_limit: float,
        progress: Progress | None,
    ) -> None:
        Settings(loss_limit)  # It refuses a bad limit now, and not after the training.
        self.output = Path(output).expanduser()
        saving.check_free(self.output)
        # A folder called `bert` is loaded as `./bert`; the bare name means the catalogue's.
        self.name = name or ("./" if catalogue.find(str(self.output)) else "") + tokenizer_manager.name_of(self.output)
        self.tell = progress or (lambda doing, fraction: None)
        self._corpus, self._hold_out, self._loss_limit = Documents(corpus, reading), hold_out, loss_limit
        self.split = HoldOut(self._corpus.at_least_one(), hold_out)

    def documents(self) -> Iterator[str]:
        for number, document in enumerate(self.split):
            if number % _DOCUMENTS_PER_UPDATE == 0:
                self.tell("Counting words", self._corpus.stream.fraction)
            yield document
        self.tell("Learning the vocabulary", None)

    @property
    def read(self) -> list[Read]:
        return self._corpus.summary().read

    def evaluate(self, tokenizers: list[TokenizerLike]) -> Report | None:
        if not self.split.held_out:
            return None
        self.tell("Measuring on the held-out documents", None)
        return benchmark(self.split.held_out, tokenizers, loss_limit=self._loss_limit)

    def notices(self, evaluation: Report | None) -> list[str]:
        if evaluation:
            return self._corpus.summary().notices + evaluation.notices
        unmeasured = "No document could be held out, so nothing was measured on this corpus. Give more, shorter lines."
        return self._corpus.summary().notices + ([unmeasured] if self._hold_out else [])

    def signature(self, made: list[Tokenizer], evaluation: Report | None, **settings: object) -> str:
        stamps = [one.stamp for one in made] + [one.card.stamp for one in (evaluation.results if evaluation else [])]
        distinct = filter(None, dict.fromkeys(stamps))
        settings |= {"hold_out": self._hold_out, "loss_limit": self._loss_limit, "corpus": self.split.digest}
        return signature(distinct, **settings)


def _rivals(tokenizers: Sequence[TokenizerLike], beside: int) -> list[TokenizerLike]:
    """Counted now, so that the limit does not end a run that is all but done."""
    rivals = list(tokenizer_manager.distinct(tokenizers).values())
    config.TOKENIZERS.check(len(rivals) + beside, "The selection, with the new tokenizer,", "Choose fewer.")
    return rivals


def _loaded(name: str, spec: Spec) -> Tokenizer:
    return Tokenizer(name, ContainedBackend(JsonBackend(saving.as_json(spec).encode(), Companions())))


def _sweep_points(curve: Report) -> list[SweepPoint]:
    """Sizes beyond what the corpus can fill give one point."""
    by_size = {result.card.vocab_size or 0: result for result in curve.results}
    return [
        SweepPoint(size, result.counts["tokens"], result.metrics["fertility"], result.metrics["chars_per_token"])
        for size, result in sorted(by_size.items())
    ]
