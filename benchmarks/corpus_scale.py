"""Time and memory of a large corpus, against a tenth of it.

python -m benchmarks.corpus_scale TEXT_FILE [MEGABYTES]

The corpus is made of the file's lines, with one word in fifty changed into a new one, so that distinct words keep
coming as they do in real text. It still repeats itself, so read these as figures of scale, not of speed.
"""

import itertools
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

import tokenarena
from tokenarena import catalogue, tokenizer_manager
from tokenarena.corpus import Documents


def write_corpus(source: str, target: Path, megabytes: float) -> None:
    chance = random.Random(1)
    with target.open("wb") as file:
        for line in itertools.cycle(list(Documents(source))):
            words = line.split(" ")
            for place in range(chance.randrange(50), len(words), 50):
                words[place] += chance.choice(words)[:3] + str(chance.randrange(100))
            file.write(f"{' '.join(words)}\n".encode())
            if file.tell() >= megabytes * 1e6:
                return


def measure(path: Path) -> tuple[float, float, int | None]:
    tokenizer_manager.load_all(catalogue.DEFAULT_SET)
    loaded, started = psutil.Process().memory_info().rss, time.perf_counter()
    report = tokenarena.benchmark(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return time.perf_counter() - started, (peak - loaded) / 1e6, report.results[0].counts["types"]


def main(source: str, megabytes: str = "1000") -> None:
    times = []
    for size in (float(megabytes) / 10, float(megabytes)):
        with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            write_corpus(source, Path(scratch) / "corpus.txt", size)
            seconds, memory, types = fresh.submit(measure, Path(scratch) / "corpus.txt").result()
        times.append(seconds)
        print(f"{size:,.0f} MB: {seconds:.0f} s, {memory:,.0f} MB beyond the tokenizers, types {types}", flush=True)
    print(f"Ten times the text takes {times[1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
