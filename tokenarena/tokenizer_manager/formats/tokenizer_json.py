"""`tokenizer.json`, run by the `tokenizers` library. Formats that are rebuilt for that library end here too."""

import json
from collections.abc import Callable
from functools import cached_property

import numpy as np
import regex
from tokenizers import AddedToken, Tokenizer, models
from tokenizers import Encoding as LibraryEncoding

from tokenarena import packed
from tokenarena.errors import TokenizerError
from tokenarena.tokenizer_manager.backend.companions import Added, Companions
from tokenarena.tokenizer_manager.backend.descriptions import Entry, Info, Stages
from tokenarena.tokenizer_manager.backend.encoding import Encoding
from tokenarena.tokenizer_manager.backend.id_tables import check_id
from tokenarena.tokenizer_manager.backend.protocol import Backend, sha256, shadowed_ids
from tokenarena.tokenizer_manager.formats.parts import pipeline, structure
from tokenarena.tokenizer_manager.formats.parts.offsets import Offsets
from tokenarena.tokenizer_manager.formats.parts.patterns import from_byte_alphabet
from tokenarena.tokenizer_manager.formats.parts.pipeline import describe, steps_of

_BYTE_PIECE = regex.compile(r"<0x([0-9A-Fa-f]{2})>")
_SHORT_TEXT = 2_000
_MEMORY_PER_ENTRY = {"Unigram": 1300, "BPE": 600}


class JsonBackend(Backend):
    def __init__(
        self,
        source: bytes,
        companions: Companions,
        *,
        format: str | None = None,
        settings: dict[str, str] | None = None,
        guessed: tuple[str, ...] = (),
        shadowed: dict[int, str] | None = None,
    ) -> None:
        """The keywords are the Info fields that only the caller knows. `format` is the one that it was rebuilt from."""
        settings = settings or {}
        tokenizer = Tokenizer.from_buffer(source)
        self._tokenizer = tokenizer
        model = tokenizer.model
        algorithm = type(model).__name__
        if algorithm == "BPE":
            # The library would remember words in each thread, 9 MB of them, and keep them when the tokenizer is gone.
            model._resize_cache(0)
        if algorithm != "Unigram" and _has_gaps(tokenizer):  # A Unigram's ids are places in a list.
            ids = tokenizer.get_vocab(with_added_tokens=False).values()
            highest_id = max(ids)
            check_id(highest_id)
            if highest_id >= len(ids) and shadowed is None:  # A gap in the ids may come from a piece listed twice.
                shadowed = shadowed_ids(_listed_pieces(source))

        _add_declared(tokenizer, companions)
        if companions.prefix_space is not None and format is None:  # A rebuilt one has had it applied.
            pipeline.set_prefix_space(tokenizer, companions.prefix_space, legacy=bool(companions.config.get("legacy")))
        if settings.get("keep_accents") == "true":
            pipeline.keep_accents(tokenizer)
        truncation = _truncation_of(tokenizer)
        baked_in = _turn_off_baked_settings(tokenizer)
        self._post_processor = tokenizer.post_processor  # Only `model_input` applies it.
        tokenizer.post_processor = None
        tokenizer.encode_special_tokens = True  # A typed special token is plain text.

        self._added = tokenizer.get_added_tokens_decoder()
        self._normalisers = steps_of(tokenizer.normalizer)
        self._pre_tokenizers = steps_of(tokenizer.pre_tokenizer)
        self._decoders = steps_of(tokenizer.decoder)
        self._byte_level = any(step["type"] == "ByteLevel" for step in self._normalisers + self._pre_tokenizers)
        self._offsets = Offsets(tokenizer, byte_level=self._byte_level)
        # The bindings hide this field of a Unigram model. Inside a JSON string the quotes would be escaped.
        self._byte_fallback = regex.search(rb'"byte_fallback"\s*:\s*true', source) is not None
        self._suffix = getattr(model, "end_of_word_suffix", None) or ""
        self._faithful_decoder = pipeline.faithful_decoder(tokenizer, byte_fallback=self._byte_fallback)

        size = tokenizer.get_vocab_size(with_added_tokens=False)
        size += sum(model.id_to_token(token_id) is None for token_id in self._added)
        if not size:
            raise TokenizerError("Its vocabulary is empty. Train the tokenizer before saving it.")
        check_id(size - 1)
        accents_mark = b" accents" if "keep_accents" in settings else b""
        self.info = Info(
            format=format or "tokenizer.json",
            settings=settings,
            guessed=guessed,
            shadowed=shadowed or {},
            chat_template=companions.chat_template,
            algorithm="Byte-level BPE" if self._byte_level and algorithm == "BPE" else algorithm,
            vocab_size=size,
            content_hash=sha256(source + accents_mark),
            pipeline={
                "Normaliser": describe(self._normalisers),
                "Pre-tokenizer": describe(self._pre_tokenizers),
                "Model": algorithm + (" with byte fallback" if self._byte_fallback else ""),
                "Post-processor": describe(steps_of(self._post_processor)),
                "Decoder": describe(self._decoders),
            },
            special_tokens={token.content: token_id for token_id, token in self._added.items() if token.special},
            unknown_id=_unknown_id(model, source),
            continuing_prefix=getattr(model, "continuing_subword_prefix", None) or "",
            byte_based=self._byte_level or self._byte_fallback,
            baked_in=baked_in,
            truncation=truncation,
            has_decoder=tokenizer.decoder is not None,
            memory=size * _MEMORY_PER_ENTRY.get(algorithm, 400),
        )

    def encode(self, texts: list[str]) -> Encoding:
        if self._byte_level and not (self._normalisers or self._adds_a_prefix()):
            plain = Encoding.from_lists(self.encode_ids(texts))  # Offsets cost the library more than the ids do.
            _, token_edges = packed.unpack(self.token_bytes(plain.ids))
            encoding = plain.with_spans_from_bytes(texts, np.diff(token_edges))
            if encoding is not None:
                return encoding
        encodings = self._encodings(texts, self._tokenizer.encode_batch)
        spans = map(self._offsets.spans, texts, encodings)
        return Encoding.from_lists([encoding.ids for encoding in encodings], spans)

    def encode_ids(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._encodings(texts, self._tokenizer.encode_batch_fast)]

    def _encodings(self, texts: list[str], in_a_batch: Callable[..., list[LibraryEncoding]]) -> list[LibraryEncoding]:
        """Return the library's encoding of each text."""
        # A batch frees the interpreter lock, but waking the library's threads costs more than a short text.
        if len(texts) == 1 and len(texts[0]) < _SHORT_TEXT:
            return [self._tokenizer.encode(texts[0], add_special_tokens=False)]
        return in_a_batch(texts, add_special_tokens=False)

    def decode(self, sequences: list[list[int]]) -> list[str]:
        return self._decoded(self._tokenizer, sequences)

    def restore(self, sequences: list[list[int]]) -> list[str]:
        return self._decoded(self._twin if self._faithful_decoder else self._tokenizer, sequences)

    def _decoded(self, tokenizer: Tokenizer, sequences: list[list[int]]) -> list[str]:
        """Decode with this tokenizer, and write any sign for the end of a word as a space."""
        if len(sequences) == 1 and len(sequences[0]) < _SHORT_TEXT:
            texts = [tokenizer.decode(sequences[0], skip_special_tokens=False)]
        else:
            texts = tokenizer.decode_batch(sequences, skip_special_tokens=False)
        if not self._suffix or any(step["type"] == "BPEDecoder" for step in self._decoders):
            return texts
        # CLIP's file leaves that sign to its class.
        return [text.removesuffix(self._suffix).replace(self._suffix, " ") for text in texts]

    def entry(self, token_id: int) -> Entry | None:
        piece = self._tokenizer.id_to_token(token_id)
        if piece is None:
            return None
        if token_id == self.info.unknown_id:
            return Entry(token_id, piece, b"", "unknown")
        if added := self._added.get(token_id):
            return Entry(token_id, piece, added.content.encode(), "special" if added.special else "added")
        byte = _BYTE_PIECE.fullmatch(piece) if self._byte_fallback else None
        if byte:
            return Entry(token_id, piece, bytes.fromhex(byte[1]), "byte")
        bare = piece.removeprefix(self.info.continuing_prefix) or piece  # The prefix alone is ordinary text.
        bare = bare.removesuffix(self._suffix)
        data = from_byte_alphabet(bare) if self._byte_level else bare.replace("▁", " ").encode()
        return Entry(token_id, piece, data, "ordinary")

    def vocabulary(self) -> list[Entry]:
        listed = super().vocabulary()
        if len(listed) == self.info.vocab_size:
            return listed
        ids_with_gaps = sorted(self._tokenizer.get_vocab().values())
        return [entry for entry in self.entries(ids_with_gaps) if entry]

    def model_input(self, text: str) -> list[int]:
        encoding = self._tokenizer.encode_batch([text], add_special_tokens=False)[0]
        if self._post_processor:
            encoding = self._post_processor.process(encoding)
        return encoding.ids

    def stages(self, text: str) -> Stages:
        from tokenizers import PreTokenizedString

        normaliser, pre_tokenizer = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        pre_tokens = PreTokenizedString(text)
        if normaliser:
            pre_tokens.normalize(normaliser.normalize)
        if pre_tokenizer:
            pre_tokenizer.pre_tokenize(pre_tokens)
        spans = [span for _, span, _ in pre_tokens.get_splits(offset_referential="original", offset_type="char")]
        return Stages(normaliser.normalize_str(text) if normaliser else text, spans)

    def normalise(self, texts: list[str]) -> list[str | None]:
        normaliser = self._tokenizer.normalizer
        return [normaliser.normalize_str(text) if normaliser else text for text in texts]

    def encodes_to_itself(self, entries: list[Entry]) -> list[bool]:
        if self._adds_a_prefix():
            tokenize = self._tokenizer.model.tokenize
            return [[token.id for token in tokenize(entry.piece)] == [entry.id] for entry in entries]
        return super().encodes_to_itself(entries)

    def _adds_a_prefix(self) -> bool:
        steps = self._normalisers + self._pre_tokenizers
        return pipeline.adds_a_prefix(steps) or any(step["type"] == "Metaspace" for step in steps)

    def keeps_words_apart(self) -> bool:
        added = [token for token in self._added.values() if not token.special]
        decoders = self._faithful_decoder or self._decoders
        if self._suffix or not structure.steps_are_local(self._normalisers, self._pre_tokenizers, decoders, added):
            return False
        patterns = [
            step["pattern"].get("Regex") or regex.escape(step["pattern"].get("String", ""))
            for step in self._pre_tokenizers
            if step["type"] == "Split"
        ]
        if patterns and not structure.pattern_cuts_before_spaces("|".join(patterns), self._cuts):
            return False
        if any(map(structure.always_splits_at_spaces, self._pre_tokenizers)):
            return True
        if not patterns and not self._only_merges_join_words():
            return False
        return not structure.crosses_a_space(entry.data for entry in self.vocabulary())

    def _only_merges_join_words(self) -> bool:
        """Whether the model, given a whole text, can act across a space only through a token that crosses it."""
        model = self._tokenizer.model
        if type(model).__name__ != "BPE" or self.info.continuing_prefix or model.ignore_merges:
            return False
        space = "Ġ" if self._byte_level else "▁"
        return self._tokenizer.token_to_id(space) is not None

    def _cuts(self, text: str) -> list[int]:
        """Return the positions at which a pre-token starts or ends."""
        return [edge for span in self.stages(text).pre_tokens or [] for edge in span]

    def encode_prompt(self, prompt: str) -> list[int]:
        return self._twin.encode_batch_fast([prompt], add_special_tokens=False)[0].ids

    def encode_with_special(self, text: str) -> Encoding:
        (encoding,) = self._twin.encode_batch([text], add_special_tokens=False)
        return Encoding.from_lists([encoding.ids], [self._twin_offsets.spans(text, encoding)])

    @cached_property
    def _twin(self) -> Tokenizer:
        """A second tokenizer on the same model, which recognises special tokens and has the faithful decoder.

        Switching the first one back and forth would race with other threads.
        """
        twin = Tokenizer(self._tokenizer.model)
        twin.normalizer = self._tokenizer.normalizer
        twin.pre_tokenizer = self._tokenizer.pre_tokenizer
        twin.add_tokens([token for _, token in sorted(self._added.items())])
        pipeline.set_steps(twin, "decoder", self._faithful_decoder or [])
        return twin

    @cached_property
    def _twin_offsets(self) -> Offsets:
        return Offsets(self._twin, byte_level=self._byte_level)

    def library_json(self) -> str:
        return self._tokenizer.to_str()

    def tokenizer_json(self) -> str:
        whole = Tokenizer.from_str(self._tokenizer.to_str())
        whole.post_processor = self._post_processor
        return whole.to_str()


def _has_gaps(tokenizer: Tokenizer) -> bool:
    """Whether its model's ids are not simply 0, 1, 2 and so on. To ask for each is quicker than to list them."""
    size = tokenizer.get_vocab_size(with_added_tokens=False)
    return None in map(tokenizer.model.id_to_token, range(size))


def _listed_pieces(source: bytes) -> list[tuple[str, int]]:
    """Return the pieces and their ids as the file lists them, with any piece that it repeats."""
    content = dict(json.loads(source, object_pairs_hook=list))
    return dict(content["model"])["vocab"]


def _unknown_id(model: models.Model, source: bytes) -> int | None:
    if type(model).__name__ == "Unigram":
        # The bindings hide this field. Inside a JSON string the quotes would be escaped.
        stated = regex.search(rb'"unk_id"\s*:\s*(\d+)', source)
        return int(stated[1]) if stated else None
    unknown = getattr(model, "unk_token", None)
    return model.token_to_id(unknown) if unknown else None


def _truncation_of(tokenizer: Tokenizer) -> tuple[int, bool] | None:
    """Return the file's length limit, and whether it cuts from the left."""
    truncation = tokenizer.truncation
    if not truncation:
        return None
    return truncation["max_length"], truncation["direction"] == "left"


def _add_declared(tokenizer: Tokenizer, companions: Companions) -> None:
    """Add the tokens that the companions declare and that the file lacks, or has with other switches."""
    in_file = {
        token.content: Added(*(getattr(token, name) for name in Added._fields))
        for token in tokenizer.get_added_tokens_decoder().values()
    }
    size = tokenizer.get_vocab_size(with_added_tokens=False) + len(in_file)
    declared = companions.added_tokens(tokenizer.token_to_id, size, in_file)
    changed = []
    for token in declared.values():
        if in_file.get(token.content) != token:
            switches = token._asdict()
            content = switches.pop("content")
            changed.append(AddedToken(content, **switches))
    if changed:
        tokenizer.add_tokens(changed)


def _turn_off_baked_settings(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Turn off the file's truncation, padding and dropout, and return a phrase for each that was on."""
    turned_off = []
    if tokenizer.truncation:
        turned_off.append(f"truncation to {tokenizer.truncation['max_length']:,} tokens")
        tokenizer.no_truncation()
    if tokenizer.padding:
        turned_off.append(f"padding to {tokenizer.padding['length'] or 'the longest text'}")
        tokenizer.no_padding()
    if getattr(tokenizer.model, "dropout", None):
        turned_off.append(f"BPE dropout of {tokenizer.model.dropout:.2g}")
        tokenizer.model.dropout = None
    return tuple(turned_off)
