"""Rebuild the leaderboard's shipped figures: python -m tools.build_board [FLORES_ARCHIVE]"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import tokenarena
from tokenarena import board, catalogue, tokenizer_manager
from tokenarena.cli.common import progress_bar
from tools import makers

FROM_THE_HUB = ["XLM-R", "mBERT", "GPT-2", "BERT", "BERT-cased", "T5", "Whisper", "SmolLM2", "GPT-4", "bytes"]
NOT_IN_THE_CATALOGUE = {"AraNizer": "RIOTU Lab", "Mistral": "Mistral"}


def board_tokenizers() -> list[tokenizer_manager.Tokenizer]:
    """Gated tokenizers come from their makers' packages, so that anyone can repeat the run without a login."""
    tokenizers = [tokenizer_manager.load(name) for name in FROM_THE_HUB]
    for name, path in makers.maker_files().items():
        listing = catalogue.find(name) or catalogue.Listing(name, "", NOT_IN_THE_CATALOGUE[name.split("-")[0]], "", "")
        tokenizers.append(replace(tokenizer_manager.load(path), name=name, listing=listing))
    return tokenizers


def main() -> None:
    with tempfile.TemporaryDirectory() as tiktoken_cache, progress_bar() as progress:
        makers.fill_tiktoken_cache(Path(tiktoken_cache))
        os.environ["TIKTOKEN_CACHE_DIR"] = tiktoken_cache
        report = tokenarena.benchmark(
            sys.argv[1] if len(sys.argv) > 1 else "flores200", board_tokenizers(), progress=progress
        )
    if failed := next((result for result in report.results if result.error), None):
        sys.exit(f"{failed.tokenizer} failed on {failed.corpus}: {failed.error}")
    board.write(report)
    print(report.verdict)


if __name__ == "__main__":
    main()
