"""The names and scripts of the FLORES-200 languages, and finding a language from what the user typed."""

import csv
import difflib
from collections.abc import Sequence
from importlib.resources import files

from tokenarena.errors import TokenArenaError

_ROWS = list(
    csv.DictReader(files("tokenarena").joinpath("languages.tsv").read_text("utf-8").splitlines(), delimiter="\t")
)
NAMES = {row["code"]: row["name"] for row in _ROWS}
SCRIPTS = {row["code"]: row["script"] for row in _ROWS}
STANDARD_ARABIC = "arb_Arab"
ARABIC_DIALECTS = [f"{code}_Arab" for code in ("acm", "acq", "aeb", "ajp", "apc", "ars", "ary", "arz")]
# Other corpora give a code without its script.
_BARE_NAMES = {code[:3]: name.partition(" (")[0] for code, name in NAMES.items()}
_ALIASES = {"arabic": "standard arabic", "modern standard arabic": "standard arabic", "msa": "standard arabic"}


def label(code: str) -> str:
    """The language's name, or the code itself if it has none here."""
    return NAMES.get(code) or _BARE_NAMES.get(code, code)


def is_english(code: str) -> bool:
    return code.casefold() in ("eng_latn", "eng", "en", "english")


def is_standard_arabic(code: str) -> bool:
    return code.casefold() in ("arb_arab", "arb", "ar", "msa")


def is_arabic_dialect(code: str) -> bool:
    return any(dialect in (f"{code}_Arab", code[:8]) for dialect in ARABIC_DIALECTS)


def find(typed: str, available: Sequence[str]) -> list[str]:
    """The codes that a code or a name means, in any letter case. `zho` and `Chinese` mean both of its scripts."""
    wanted = typed.strip().casefold()
    meant = {wanted, _ALIASES.get(wanted)}
    for closeness in range(3):
        if found := [code for code in available if meant & set(map(str.casefold, _forms(code)[closeness]))]:
            return found
    known = {form.casefold(): code for code in available for form in (code, label(code))}
    near = [form for form in known if wanted in form] + difflib.get_close_matches(wanted, known, 5, 0.3)
    nearest = list(dict.fromkeys(known[form] for form in near))[:5] or available[:5]
    shown = ", ".join(code if label(code) == code else f"{label(code)} ({code})" for code in nearest)
    raise TokenArenaError(f"There is no language {typed[:60]!r} here. The nearest: {shown}.")


def _forms(code: str) -> tuple[list[str], list[str], list[str]]:
    """What a language can be called, from the most exact to the least."""
    bare, name = code.replace("-", "_").partition("_")[0], label(code)
    return [code], [name] if "(" in name else [name, bare], [bare, _BARE_NAMES.get(bare, code)]


def in_script(typed: str) -> list[str]:
    wanted = typed.strip().casefold()
    found = [code for code, script in SCRIPTS.items() if wanted in (script.casefold(), code[4:].casefold())]
    if not found:
        raise TokenArenaError(
            f"There is no script {typed[:60]!r} here. Choose from {', '.join(sorted(set(SCRIPTS.values())))}."
        )
    return found
