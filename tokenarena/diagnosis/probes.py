"""Short texts that tokenizers disagree on, put to several tokenizers side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokenarena.analysis import ranking
from tokenarena.analysis.results import Presentable, Token
from tokenarena.diagnosis.fates import Outcome, Setting, fates
from tokenarena.diagnosis.spelling import entries_by_id
from tokenarena.errors import TokenizerError, contained
from tokenarena.tokenizer_manager import Failure, Tokenizer

# Model-written. The middle part is the one whose fate is reported.
_PROBES = {
    "En dash": Setting("1", "\u2013", "2"),
    "Em dash": Setting("yes", "\u2014", "no"),
    "Ellipsis": Setting("wait", "\u2026", ""),
    "Straight apostrophe": Setting("it", "'", "s"),
    "Curly apostrophe": Setting("it", "\u2019", "s"),
    "Straight quotes": Setting("", '"', 'hi"'),
    "Curly quotes": Setting("", "\u201c", "hi\u201d"),
    "No-break space": Setting("10", "\u00a0", "km"),
    "Zero-width space": Setting("in", "\u200b", "to"),
    "Zero-width non-joiner": Setting("می", "\u200c", "روم"),
    "Zero-width joiner": Setting("क्", "\u200d", "ष"),
    "Soft hyphen": Setting("in", "\u00ad", "to"),
    "Left-to-right mark": Setting("a", "\u200e", "b"),
    "Right-to-left mark": Setting("من", "\u200f", ""),
    "Tatweel": Setting("ك", "\u0640", "تاب"),
    "Hamza": Setting("ما", "\u0621", ""),
    "Alef with hamza above": Setting("", "\u0623", "ن"),
    "Alef with hamza below": Setting("", "\u0625", "ن"),
    "Alef with madda": Setting("", "\u0622", "ن"),
    "Alef wasla": Setting("", "\u0671", "بن"),
    "Alef maksura": Setting("عل", "\u0649", ""),
    "Arabic presentation form": Setting("", "\ufefb", ""),
    "Arabic-Indic digits": Setting("", "\u0661\u0662\u0663", ""),
    "Persian digits": Setting("", "\u06f4\u06f5\u06f6", ""),
    "Nukta": Setting("ज", "\u093c", "रा"),
    "Nukta, precomposed": Setting("", "\u095b", "रा"),
    "Virama": Setting("क", "\u094d", "या"),
    "Emoji": Setting("", "\U0001f642", ""),
    "Emoji sequence": Setting("", "\U0001f469\u200d\U0001f4bb", ""),
    "Indentation with spaces": Setting("if x:\n", "    ", "y"),
    "Indentation with a tab": Setting("if x:\n", "\t", "y"),
    "Long number": Setting("", "1234567890", ""),
}


@dataclass(frozen=True)
class Answer:
    tokens: list[Token]
    fate: Outcome
    became: str | None


@dataclass(frozen=True)
class Probe:
    name: str
    text: str
    answers: dict[str, Answer]  # by tokenizer


@dataclass(frozen=True)
class Probing(Presentable):
    kind = "probe"
    signature: str
    tokenizers: list[str]
    probes: list[Probe]
    notices: list[str]  # the tokenizers that gave no answer, and why

    def records(self) -> list[dict[str, Any]]:
        return [
            {"probe": probe.name, "text": probe.text, "tokenizer": name, "tokens": len(answer.tokens)}
            | {"pieces": " ".join(token.piece for token in answer.tokens), "fate": answer.fate, "became": answer.became}
            for probe in self.probes
            for name, answer in probe.answers.items()
        ]


def probe(chosen: Sequence[Tokenizer | Failure], extra: Sequence[str]) -> Probing:
    named = {f"Your probe {number}": Setting("", text, "") for number, text in enumerate(extra, 1)} | _PROBES
    errors = [f"{one.name}: {one.reason}" for one in chosen if isinstance(one, Failure)]
    working = [one for one in chosen if isinstance(one, Tokenizer)]
    columns = {}
    for tokenizer in working:
        try:
            with contained("It failed on a probe"):
                columns[tokenizer.name] = _answers(tokenizer, list(named.values()))
        except TokenizerError as error:
            errors.append(f"{tokenizer.name}: {error}")
    if not columns:
        raise TokenizerError(" | ".join(errors))
    probes = [
        Probe(name, "".join(setting), {tokenizer: answers[row] for tokenizer, answers in columns.items()})
        for row, (name, setting) in enumerate(named.items())
    ]
    return Probing(ranking.signature((one.stamp for one in working), words=None), list(columns), probes, errors)


def _answers(tokenizer: Tokenizer, settings: list[Setting]) -> list[Answer]:
    encoded = tokenizer.backend.encode_ids(["".join(setting) for setting in settings])
    entries, met = entries_by_id(tokenizer.backend, encoded), fates(tokenizer.backend, settings)
    return [
        Answer([Token.of(entries[token_id], token_id) for token_id in ids], *met[setting])
        for setting, ids in zip(settings, encoded, strict=True)
    ]
