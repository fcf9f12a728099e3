from collections.abc import Iterator
from contextlib import contextmanager

from qgeval.progress import Progress


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Progress]:
    """Yields `progress(done, total)`. The bar shows only on a terminal."""
    from tqdm import tqdm

    with tqdm(desc=description, unit=unit, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
