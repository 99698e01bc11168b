"""All metrics of a corpus, against a bare encode with no metrics, and against toksight if it is installed.

python -m benchmarks.corpus_speed CORPUS [ROUNDS]

CORPUS is a text file without repeated lines, or the FLORES-200 archive. Loading the tokenizers is not timed; each
contender gets fresh ones, so that none profits from another's cache. Our time includes reading the corpus.
The contenders take turns, and their median times are compared.
"""

import importlib.util
import statistics
import sys
import time

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import tokenarena
from tokenarena import catalogue, tokenizer_manager
from tokenarena.corpus import Documents, Reading
from tokenarena.corpus.parallel import find_parallel

BATCH = 1000


def fresh_tokenizers() -> list[Tokenizer]:
    repos = (catalogue.find(name).source for name in catalogue.DEFAULT_SET)
    return [Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json")) for repo in repos]


def bare_encode(lines: list[str], tokenizers: list[Tokenizer]) -> list[int]:
    batches = [lines[start : start + BATCH] for start in range(0, len(lines), BATCH)]
    return [
        sum(
            len(encoding)
            for batch in batches
            for encoding in tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        )
        for tokenizer in tokenizers
    ]


def all_metrics(path: str, tokenizers: list[tokenizer_manager.Tokenizer]) -> list[int]:
    results = tokenarena.benchmark(path, tokenizers).results
    return [sum(row.counts["tokens"] for row in results if row.tokenizer == one.name) for one in tokenizers]


def toksight(lines: list[str], tokenizers: list[Tokenizer]) -> None:
    from toksight.compression import compute_compression
    from toksight.loader import wrap_custom

    for one in tokenizers:
        wrapped = wrap_custom(
            "peer", lambda text, one=one: one.encode(text, add_special_tokens=False).ids, one.decode, {}
        )
        compute_compression(wrapped, lines)


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def main(path: str, rounds: str = "3") -> None:
    parallel = find_parallel([path], None, False)
    if parallel:
        lines = [
            one.text for _, documents in parallel.documents(list(parallel.files), Reading(), False) for one in documents
        ]
    else:
        lines = list(Documents(path))
    ours, bare, peer = [], [], []
    for _ in range(int(rounds)):
        seconds, totals = timed(all_metrics, path, tokenizer_manager.load_all(fresh_tokenizers()))
        ours.append(seconds)
        seconds, expected = timed(bare_encode, lines, fresh_tokenizers())
        bare.append(seconds)
        assert totals == expected, (totals, expected)
        if not parallel and importlib.util.find_spec("toksight"):
            peer.append(timed(toksight, lines, fresh_tokenizers())[0])
    for name, times in {"all metrics": ours, "bare encode": bare, "toksight": peer}.items():
        if times:
            ratio = statistics.median(ours) / statistics.median(times)
            print(f"{name}: {', '.join(f'{one:.1f}' for one in times)} s; ours is {ratio:.2f} of it")


if __name__ == "__main__":
    main(*sys.argv[1:])
