"""With default settings, on FLORES devtest, counted by the `tokenizers` library alone."""

import pytest
from huggingface_hub import hf_hub_download
from support import flores_devtest, shared
from tokenizers import Tokenizer

from tokenarena.api import extend, train

pytestmark = pytest.mark.slow

HINDI = ["hin.hiner", "hin.ntrex-pud", "hin.stories", "hin.tico19", "hin.wikipedia"]
ARABIC = ["arb.wikipedia"]


def corpus(names):
    return [shared(f"data/train/{name}.txt.gz") for name in names]


def encode(tokenizer, lines):
    return [encoding.ids for encoding in tokenizer.encode_batch_fast(lines, add_special_tokens=False)]


def fertility(tokenizer, language):
    lines = flores_devtest()[language]
    return sum(map(len, encode(tokenizer, lines))) / sum(len(line.split()) for line in lines)


def assert_round_trips(tokenizer):
    assert len(flores_devtest()) == 204
    sample = [line for lines in flores_devtest().values() for line in lines[::50]]
    assert tokenizer.decode_batch(encode(tokenizer, sample), skip_special_tokens=False) == sample


@pytest.mark.parametrize(
    ("names", "size", "language", "target"),
    [(HINDI, 5_000, "hin_Deva", 1.56), (HINDI, 32_000, "hin_Deva", 1.26), (ARABIC, 32_000, "arb_Arab", 1.44)],
)
def test_a_trained_tokenizer_reaches_its_target(tmp_path, names, size, language, target):
    train(corpus(names), tmp_path / "t.json", vocab_size=size)
    tokenizer = Tokenizer.from_file(str(tmp_path / "t.json"))
    assert tokenizer.get_vocab_size() == size
    assert fertility(tokenizer, language) <= target
    assert_round_trips(tokenizer)


def test_extended_gpt2_beats_xlm_r_on_arabic_and_keeps_its_english(tmp_path):
    extend("GPT-2", corpus(ARABIC), tmp_path / "t.json", add=8_000)
    old = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    new = Tokenizer.from_file(str(tmp_path / "t.json"))
    assert new.get_vocab_size() == 50_257 + 8_000
    assert fertility(new, "arb_Arab") <= 1.80
    assert fertility(new, "eng_Latn") <= fertility(old, "eng_Latn")
    assert_round_trips(new)
