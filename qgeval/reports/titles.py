"""What a report calls a study's criteria."""

from qgeval.reports.wording import heading, spoken
from qgeval.specs.manifest import Manifest


def criterion_heading(manifest: Manifest, criterion: str) -> str:
    """The criterion's title, or else one made from its name."""
    titles = {one.get("name"): one.get("title") for one in manifest.design.get("criteria", ())}
    return titles.get(criterion) or heading(criterion)


def spoken_criterion(manifest: Manifest, criterion: str) -> str:
    """The criterion as a sentence names it."""
    title = criterion_heading(manifest, criterion)
    return spoken(criterion) if title == heading(criterion) else title
