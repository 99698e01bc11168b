from typing import Annotated

import typer

from tokenarena import api, config
from tokenarena.cli import common
from tokenarena.cli.train import FormatOption, HoldOutOption, MinFrequencyOption, OutputOption
from tokenarena.training.holdout import DEFAULT_SHARE
from tokenarena.training.recipe import DEFAULT_MIN_FREQUENCY


def extend(
    tokenizer: common.TokenizerArgument,
    corpora: common.CorpusArguments,
    add: Annotated[int, typer.Option(help="The number of new entries.")],
    output: OutputOption,
    min_frequency: MinFrequencyOption = DEFAULT_MIN_FREQUENCY,
    tokenizers: common.TokenizersOption = None,
    hold_out: HoldOutOption = DEFAULT_SHARE,
    loss_limit: common.LossLimitOption = config.DEFAULT_LOSS_LIMIT,
    field: common.FieldOption = None,
    no_header: common.NoHeaderOption = False,
    input_format: common.InputFormatOption = None,
    encoding: common.EncodingOption = None,
    per_file: common.PerFileOption = False,
    limit: common.LimitOption = None,
    strict: common.StrictOption = False,
    format: FormatOption = None,
) -> None:
    """Add entries to a BPE tokenizer, keeping every old id."""
    with common.progress_bar() as progress:
        result = api.extend(
            tokenizer,
            common.locations(corpora),
            output,
            add=add,
            min_frequency=min_frequency,
            tokenizers=tokenizers or (),
            hold_out=hold_out,
            loss_limit=loss_limit,
            field=field,
            no_header=no_header,
            input_format=input_format,
            encoding=encoding,
            per_file=per_file,
            limit=limit,
            strict=strict,
            progress=progress,
        )
    common.emit(result, format, None)
