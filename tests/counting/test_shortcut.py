"""Counting distinct words and counting whole documents give identical integers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import flores_devtest
from texts import awkward_text
from tiny import MARK_AWARE, byte_level, split_by, tiny_file
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

import tokenarena
from tokenarena.counting.arrays.segments import Segmentation
from tokenarena.counting.batch import tally_batch
from tokenarena.counting.engine import counter, shortcut
from tokenarena.tokenizer_manager import loading
from tokenarena.tokenizer_manager.formats.parts.pattern_reach import stops_at_spaces
from tokenarena.tokenizer_manager.formats.parts.patterns import PATTERNS
from tokenarena.training.recipe import PATTERN
from tools.makers import maker_files

HUB = ["GPT-2", "mBERT", "XLM-R", "T5", "BERT", "SmolLM2", "bytes", "characters"]
SMALL = [
    "byte_fallback.json",
    "byte_fallback.model",
    "hindi_mark_aware.json",
    "hindi_nfd_no_decoder.json",
    "nfc_bytes.json",
]


def backend_of(name):
    if name in ("Llama-3", "Mistral-7B"):
        name = maker_files()[name]
    elif "." in name:
        name = tiny_file(f"{name}")
    return loading.load(name).backend


def integers(tally):
    words = tally.words.costliest(10**6)
    arrays = (
        tally.ids.tolist(),
        tally.id_counts.tolist(),
        {name: sums.tolist() for name, sums in tally.blocks.items()},
    )
    return tally.counts(), tally.round_trip, tally.histogram, words, arrays


def tallies(segmentation, backends):
    return [integers(outcome.tally) for outcome in tally_batch(segmentation, backends)]


@pytest.mark.parametrize("name", [*HUB, *SMALL, "Llama-3", "Mistral-7B"])
@pytest.mark.slow
def test_awkward_documents(name):
    backend = backend_of(name)
    assert backend.keeps_words_apart()

    @settings(max_examples=80)
    @given(st.lists(awkward_text, min_size=1, max_size=5))
    def check(documents):
        assert tallies(Segmentation.into_words(documents), [backend]) == tallies(
            Segmentation.whole(documents), [backend]
        )

    check()


@given(st.lists(awkward_text, min_size=1, max_size=5))
def test_the_segments_spell_the_documents(documents):
    segmentation = Segmentation.into_words(documents)
    assert [
        "".join(segmentation.segments.texts()[i] for i in part)
        for part in np.split(segmentation.order, segmentation.bounds[1:-1])
    ] == documents


@pytest.mark.slow
def test_a_sample_of_every_flores_language(monkeypatch):
    monkeypatch.setattr(counter, "SMALLEST_FOR_SHORTCUT", 0)
    backends = [backend_of(name) for name in ("GPT-2", "mBERT", "XLM-R", "cross_word.json")]
    languages = flores_devtest()
    assert len(languages) == 204
    assert shortcut.allowed(backends, languages["eng_Latn"]) == [True, True, True, False]
    monkeypatch.setattr(
        shortcut, "allowed", lambda backends, documents: [backend.keeps_words_apart() for backend in backends]
    )
    for code, lines in languages.items():
        counted = counter.ShardCounter(backends, counter.Method(())).tally(lines[::125], map, lambda share: None)
        assert [integers(outcome.tally) for outcome in counted] == tallies(
            Segmentation.whole(lines[::125]), backends
        ), code


def test_a_vocabulary_that_crosses_words_would_be_miscounted():
    backend, documents = backend_of("cross_word.json"), ["in the cats", "one of the cats", "one of the cats"]
    assert tallies(Segmentation.into_words(documents), [backend]) != tallies(Segmentation.whole(documents), [backend])


@pytest.mark.parametrize(
    "change",
    [
        lambda tokenizer: setattr(tokenizer, "normalizer", normalizers.Replace("of the", "ofthe")),
        lambda tokenizer: setattr(tokenizer, "pre_tokenizer", pre_tokenizers.Split(Regex(r"\S+ ?"), "isolated")),
        lambda tokenizer: setattr(tokenizer, "pre_tokenizer", pre_tokenizers.FixedLength(4)),
        lambda tokenizer: tokenizer.add_tokens(["of the"]),
    ],
)
def test_a_step_across_words_rules_the_shortcut_out(change):
    tokenizer = Tokenizer.from_str(backend_of("GPT-2").tokenizer_json())
    change(tokenizer)
    assert shortcut.allowed([loading.load(tokenizer).backend], ["plain words"]) == [False]


def test_the_sample_catches_what_the_structure_misses(monkeypatch):
    backend = loading.load(Tokenizer.from_file(str(tiny_file("cross_word.json")))).backend
    monkeypatch.setattr(backend, "keeps_words_apart", lambda: True)
    assert shortcut.allowed([backend], ["in the cats", "one of the cats", "one of the cats"]) == [False]


@pytest.mark.parametrize("across", [r" ?\d(?=\d* km)", r" ?\d(?!\d* cm)", r" ?\d\d$", r" ?\d+ km| ?\d", r"(?<=km) \d"])
def test_a_pattern_that_sees_across_a_space_is_run_on_whole_documents(across):
    tokenizer = byte_level(["12 km 12 cm 34 m"], 300, MARK_AWARE)
    tokenizer.pre_tokenizer = split_by(f"{across}|{MARK_AWARE}")
    documents = ["plain words here"] * 1999 + ["12 cm 12 km 12 m 34"] * 200
    expected = sum(len(encoding.ids) for encoding in tokenizer.encode_batch(documents))
    assert not loading.load(tokenizer).backend.keeps_words_apart()
    assert tokenarena.benchmark(documents, [tokenizer]).results[0].counts["tokens"] == expected


def test_the_usual_patterns_stop_at_spaces():
    assert [name for name, pattern in {**PATTERNS, "ours": PATTERN}.items() if not stops_at_spaces(pattern)] == []


@pytest.mark.parametrize(
    ("normaliser", "is_allowed"), [(None, True), (normalizers.Replace(" ", "▁"), False), (normalizers.Nmt(), False)]
)
def test_an_added_token_with_a_space_sign_crosses_words_only_where_spaces_become_that_sign(normaliser, is_allowed):
    tokenizer = byte_level(["of the cats"], 300)
    tokenizer.add_tokens(["of▁the"])  # as DeepSeek's <｜tool▁calls▁begin｜>
    if normaliser:
        tokenizer.normalizer = normaliser
    backend, documents = loading.load(tokenizer).backend, ["in the house of", "one of the cats", "one of▁the cats"]
    is_same = tallies(Segmentation.into_words(documents), [backend]) == tallies(
        Segmentation.whole(documents), [backend]
    )
    assert (backend.keeps_words_apart(), is_same) == (is_allowed, is_allowed)
