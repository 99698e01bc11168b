"""Putting tokenizers on the leaderboard, and taking them off."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tokenarena import board, languages, tokenizer_manager
from tokenarena.analysis.entrants import entrants
from tokenarena.analysis.metrics import COUNT_NAMES
from tokenarena.analysis.results import Card, Report
from tokenarena.analysis.run import Measurement
from tokenarena.api.corpora import benchmark
from tokenarena.backends.folder import COMPLETE_FILES
from tokenarena.board import additions
from tokenarena.board.additions import Addition
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import Failure, Tokenizer, TokenizerLike
from tokenarena.tokenizer_manager.sources import description
from tokenarena.utils import listed

_SAME_TEXT = ("documents", "bytes", "words")


def measured_in(report: Report) -> list[Addition]:
    """The tokenizers of a benchmark, if that was on the board's text."""
    shipped, found = board.shipped(), dict[tuple[str, str], Addition]()
    hashes = {corpus.name: corpus.hash for corpus in report.corpora}
    for one in report.results:
        if one.error:
            raise TokenArenaError(f"{one.tokenizer}: {one.error}")
        measured = Measurement({name: one.counts.get(name) for name in COUNT_NAMES}, one.round_trip)
        # Results that an earlier release saved have no hash for each language.
        known = one.corpus in shipped.hashes and hashes[one.corpus] in ("", shipped.hashes[one.corpus])
        alone = Addition(one.tokenizer, one.card, {one.corpus: measured})
        if not known or not agrees(alone, next(iter(shipped.cards.values())), _SAME_TEXT):
            raise TokenArenaError(f"{one.corpus} is not the board's text. Benchmark FLORES-200 devtest, line by line.")
        found.setdefault((one.card.identity, one.card.label), alone).counts[one.corpus] = measured
    return list(found.values())


def agrees(addition: Addition, card: Card, names: Sequence[str]) -> bool:
    """Whether it has these counts in common with the shipped tokenizer of that card, in all its languages."""
    shipped = ((own, board.shipped().counts(code).get((card.identity, code))) for code, own in addition.counts.items())
    return all(known and all(own.counts[name] == known.counts[name] for name in names) for own, known in shipped)


def add(tokenizers: Sequence[TokenizerLike], flores: str | Path, progress: Progress | None) -> list[str]:
    """Gives notices. One that fails is an error, but only after the others have been stored."""
    chosen = tokenizer_manager.load_all(tokenizers) if tokenizers else []
    faults = [f"{one.name}: {one.reason}" for one in chosen if isinstance(one, Failure)]
    stored, notices, waiting = additions.stored()[0], [], dict[str, tuple[Tokenizer, Addition]]()
    for tokenizer in (one for one in chosen if isinstance(one, Tokenizer)):
        new = _unmeasured(tokenizer)
        others = [*stored, *(one for _, one in waiting.values())]
        twin = next((one for one in stored if one.card.identity == new.card.identity and one.counts), None)
        shipped = next((name for name, one in board.shipped().cards.items() if one.identity == new.card.identity), None)
        if shipped:
            notices.append(f"{new.name} is on the board already" + ("." if shipped == new.name else f", as {shipped}."))
        elif any(
            one.name.casefold() == new.name.casefold() and one.card.identity != new.card.identity for one in others
        ):
            faults.append(f"Another tokenizer is on the board as {new.name}. Remove that one, or add ?label=NAME.")
        elif twin:  # Only its label or kind is new.
            additions.store(replace(new, counts=twin.counts))
            if twin.name.casefold() != new.name.casefold():
                additions.remove(twin)
            notices.append(f"{new.name} was measured before, and stays on the board.")
        else:
            waiting[tokenizer.name] = tokenizer, new
    if waiting:
        report = benchmark(flores, [tokenizer for tokenizer, _ in waiting.values()], progress=progress)
        for name, (_, new) in waiting.items():
            try:
                (measured,) = measured_in(
                    replace(report, results=[one for one in report.results if one.tokenizer == name])
                )
            except TokenArenaError as error:
                faults.append(str(error))
                continue
            additions.store(replace(new, counts=measured.counts))
            notices.append(
                f"{new.name} is now on the board, in {len(measured.counts)} of its {len(languages.NAMES)} languages."
            )
    if faults:
        raise TokenArenaError(" | ".join([*dict.fromkeys(faults), *notices]))
    return notices


def _unmeasured(tokenizer: Tokenizer) -> Addition:
    """Visitors see it too, so its name and its stamp hold no path."""
    card, (location, mark, settings) = entrants([tokenizer], {})[0].card, tokenizer.name.partition("?")
    short, path = location, Path(location).expanduser().absolute()
    if not tokenizer.listing and not tokenizer.commit and path.exists():
        named_by_folder = path.stem in ("tokenizer", "vocab") or path.name in COMPLETE_FILES
        short, location = (path.parent if named_by_folder else path).resolve().name, str(path)
    label = description(tokenizer.name).get("label") or (tokenizer.listing.name if tokenizer.listing else short)
    stamp = short + tokenizer.stamp.removeprefix(tokenizer.name.partition("?")[0])
    return Addition(label, replace(card, label=label, stamp=stamp, pipeline={}), {}, location + mark + settings)


def remove(names: Sequence[str]) -> list[str]:
    """All of them, or none."""
    stored, chosen = additions.stored()[0] if names else [], []
    for name in names:
        spellings = {name.casefold(), str(Path(name).absolute()).casefold()}
        found = [one for one in stored if spellings & {one.name.casefold(), one.loads_as.partition("?")[0].casefold()}]
        if not found:
            added = f"Those added are {listed([one.name for one in stored])}." if stored else "None has been added."
            raise TokenArenaError(f"{name} was not added to the board, and the shipped ones stay. {added}")
        chosen += found
    for addition in chosen:
        additions.remove(addition)
    return [f"{addition.name} is off the board." for addition in chosen]
