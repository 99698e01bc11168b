"""Unicode normalisation and cleaning presets. Both become the tokenizer's own normaliser, so encoding applies them."""

from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Regex, normalizers

from tokenarena.errors import TokenArenaError

FORMS = ("NFC", "NFD", "NFKC")
_DEVANAGARI = r"[\x{900}-\x{97f}]"


class Cleaning(NamedTuple):
    change: str
    replacements: dict[str, str]  # by pattern, in the library's dialect, which has no back-references


# In the order in which they run.
STEPS = {
    "hindi-invisibles": Cleaning(
        "Deletes zero-width spaces, soft hyphens, direction marks and byte-order marks, and joiners after any "
        "Devanagari character but the virama.",
        {
            r"[\x{ad}\x{200b}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2060}\x{2066}-\x{2069}\x{feff}]": "",
            rf"(?<={_DEVANAGARI})(?<!\x{{94d}})[\x{{200c}}\x{{200d}}]+": "",
        },
    ),
    "hindi-whitespace": Cleaning(
        "Turns each run of spaces, tabs and no-break spaces after a word into one space. Indentation stays.",
        {r"(?<=\S)[\t\p{Zs}]+": " "},
    ),
    "hindi-punctuation": Cleaning(
        "After Devanagari, turns | into a danda and deletes spaces before । ॥ , ; : ? and !. "
        "Puts a space between a danda and the next word.",
        {rf"(?<={_DEVANAGARI}) *\|": "।", rf"(?<={_DEVANAGARI}) +(?=[।॥,;:?!])": "", r"।(?=\p{L})": "। "},
    ),
    "arabic-tatweel": Cleaning("Deletes the tatweel (U+0640), which only stretches a word.", {r"\x{640}": ""}),
    "arabic-diacritics": Cleaning(
        "Deletes short vowels, tanwin, shadda, sukun and the dagger alef (U+064B to U+0652, U+0670).",
        {r"[\x{64b}-\x{652}\x{670}]": ""},
    ),
    "arabic-alef": Cleaning(
        "Turns alef with hamza, madda or wasla into a bare alef (U+0627).",
        {r"[\x{622}\x{623}\x{625}\x{671}]|\x{627}[\x{653}-\x{655}]": "\u0627"},
    ),
}
PRESETS = ("hindi", "arabic")


def chosen_steps(clean: Sequence[str]) -> list[Cleaning]:
    """A preset stands for every step whose name starts with it."""
    wanted = {name.lower() for name in clean}
    if unknown := wanted - {*PRESETS, *STEPS}:
        raise TokenArenaError(f"There is no cleaning {min(unknown)!r}. Choose from {', '.join([*PRESETS, *STEPS])}.")
    return [step for name, step in STEPS.items() if wanted & {name, name.partition("-")[0]}]


def normaliser(form: str | None, clean: Sequence[str]) -> normalizers.Normalizer | None:
    if form and form not in FORMS:
        raise TokenArenaError(f"There is no normalisation {form!r}. Choose from {', '.join(FORMS)}.")
    parts = [getattr(normalizers, form)()] if form else []
    for step in chosen_steps(clean):
        parts += [normalizers.Replace(Regex(pattern), text) for pattern, text in step.replacements.items()]
    return normalizers.Sequence(parts) if parts else None


def changes(form: str | None, clean: Sequence[str]) -> list[str]:
    """What the normaliser does to a text, a sentence for each step."""
    return ([f"Puts the text in Unicode form {form}."] if form else []) + [step.change for step in chosen_steps(clean)]
