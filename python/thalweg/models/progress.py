"""The progress bar, in a terminal or a notebook."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FORMAT = "{percentage:3.0f}%|{bar}| {desc} [{elapsed} < {remaining}]"
#: Unless a bar is asked for, runs shorter than this many seconds show none.
_PATIENCE = 1.0


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def progress_bar(
    start: float, until: float, unit: str, wanted: bool | None
) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the model's time."""
    if until == start or not (_someone_is_watching() if wanted is None else wanted):
        yield lambda _: None
        return
    with warnings.catch_warnings():
        # Without ipywidgets tqdm warns, then falls back on text, which serves well.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # its thread would outlive the run, and make a later fork unsafe

    delay = 0 if wanted else _PATIENCE
    with Bar(total=1.0, bar_format=_FORMAT, delay=delay, miniters=0) as bar:

        def show(time: float) -> None:
            bar.set_description_str(f"t = {time:,.7g} of {until:,.7g} {unit}", refresh=False)
            bar.update((time - start) / (until - start) - bar.n)

        yield show
