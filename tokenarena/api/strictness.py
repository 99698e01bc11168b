"""For runs in CI, where a result with a hole in it must not pass."""

from collections.abc import Iterable

from tokenarena.analysis.results import Presentable, Report
from tokenarena.corpus.log import Read
from tokenarena.errors import TokenArenaError
from tokenarena.utils import plural


def check_strictly(read: Iterable[Read], result: Presentable | None = None) -> None:
    faults = [f"{plural(one.left_out, 'record')} of {one.file} left out" for one in read if one.left_out]
    faults += result.failures() if isinstance(result, Report) else []
    if faults:
        raise TokenArenaError(f"The run is strict, and incomplete: {' | '.join(faults[:10]).rstrip('.')}.")
