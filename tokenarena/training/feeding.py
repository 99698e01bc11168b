"""Running the library's trainer so that Ctrl-C still works.

A thread inside Rust handles no signal. So the trainer gets a thread of its own, and the caller's thread reads the
corpus, reports progress and waits.
"""

import queue
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import chain

from tokenizers import Tokenizer, trainers

from tokenarena.errors import TokenArenaError, first_line
from tokenarena.utils import batches

_BATCH_CHARS = 100_000
_PULSE_SECONDS = 0.1


def run_trainer(tokenizer: Tokenizer, trainer: trainers.Trainer, texts: Iterable[str]) -> None:
    """Train in place. After an error or an interrupt the trainer winds up in the background, and is ignored."""
    pending = batches(texts, _BATCH_CHARS)
    first = next(pending, [])  # Most bad corpora fail here, before there is a thread.
    line: queue.Queue[list[str] | None] = queue.Queue(4)
    outcome: Future[None] = Future()
    abandoned = threading.Event()

    def received() -> Iterator[list[str]]:
        while not abandoned.is_set():
            with suppress(queue.Empty):
                if (batch := line.get(timeout=_PULSE_SECONDS)) is None:
                    return
                yield batch

    def train() -> None:
        try:
            outcome.set_result(tokenizer.train_from_iterator(received(), trainer))
        except BaseException as error:  # A Rust panic is no Exception.
            outcome.set_exception(error)

    def send(batch: list[str] | None) -> None:
        while not outcome.done():
            with suppress(queue.Full):
                line.put(batch, timeout=_PULSE_SECONDS)
                return

    threading.Thread(target=train, daemon=True).start()
    try:
        for batch in chain([first], pending, [None]):
            send(batch)
        while not outcome.done():
            wait([outcome], _PULSE_SECONDS)
    finally:
        abandoned.set()
    if error := outcome.exception():
        raise TokenArenaError(f"Training failed ({first_line(error)}). Try another size or model.") from error
