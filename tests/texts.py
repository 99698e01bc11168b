"""Texts for property tests, rich in what goes wrong at the edges of words."""

from hypothesis import strategies as st

_WORDS = [
    "the",
    "of",
    "Cat",
    "don't",
    "'s",
    "12",
    "3456",
    "كتاب",
    "لا",
    "كَتَبَ",
    "किया",
    "क्षत्रिय",
    "猫",
    "한",
    "ก",
    "é",
    "ሰ",
]
_ODD = [
    ".",
    ",",
    "(",
    "—",
    "<b>",
    "&",
    "</s>",
    "<unk>",
    "##",
    "▁",
    "Ġ",
    "😀",
    "👩‍🚀",
    "🇪🇬",
    "ﷺ",
    "ﻻ",
    "ﬁ",
    "´",
    "İ",
    "ـ",
    "\u0600",
]
_HIDDEN = [
    "\u0301",
    "\u064e",
    "\u200c",
    "\u200d",
    "\u200b",
    "\u202e",
    "\ufeff",
    "\x00",
    "\x01",
    "\x1f",
    "\ufffd",
    "\U00040000",
]
_SPACES = [" "] * 22 + ["  ", "\n", "\r\n", "\n  ", "\t", "\u00a0", "\u3000", "\x85"]

awkward_text = st.lists(st.sampled_from(_WORDS + _ODD + _HIDDEN + _SPACES), max_size=25).map("".join)
