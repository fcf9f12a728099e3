from collections.abc import Iterator
from contextlib import contextmanager

from qgeval.progress import Progress


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Progress]:
    """Yields `progress(done, total)`. The bar shows only on a terminal."""
    from tqdm import tqdm

    # A report cannot fork its workers beside the thread that tqdm would start.
    tqdm.monitor_interval = 0
    with tqdm(desc=description, unit=unit, leave=False, disable=None, miniters=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
