"""The few lines that say what was understood of some files of ratings."""

from collections.abc import Iterable, Iterator

from qgeval.specs.manifest import Scale
from qgeval.tables.ratings.reader import RatingFiles
from qgeval.tables.ratings.scales import Scales

_NAMES_SHOWN = 12
AVERAGED = "Each value is taken to be a mean or median of several ratings."


def names_line(title: str, names: Iterable[str]) -> str:
    """Such as "Systems (2): bart, t5."."""
    distinct = list(dict.fromkeys(names))
    return f"{title} ({len(distinct):,}): {_shown(distinct)}."


def reading_lines(files: RatingFiles, scales: Scales) -> Iterator[str]:
    """How the values were read, and which columns were not."""
    if files.tools:
        yield f"Read as an export of {' and '.join(files.tools)}."
    alike: dict[str, list[str]] = {}
    for name, scale in scales.by_criterion.items():
        alike.setdefault(_described(scale, has_words=name in files.scales), []).append(name)
    for description, names in alike.items():
        yield f"Values of {_shown(names)}: {description}."
    if files.averaged:
        yield AVERAGED
    elif not files.names_raters:
        yield "No column names the raters, so all ratings count as one rater's."
    if name := files.unchecked_ids:
        yield (
            f'The same "{name}" is taken to be the same input in every file and sheet. If each has '
            "its own numbering, add a column with the passages or questions."
        )
    if files.columns_left_out:
        left_out = files.columns_left_out
        yield f"Columns left out ({len(left_out):,}): {', '.join(left_out)}."


def _described(scale: Scale, *, has_words: bool) -> str:
    if scale.has_cells:
        return f"responses of the kind {scale.kind}"
    if not scale.is_numeric:
        return f"the categories {_shown(list(scale.labels))}"
    text = f"{scale.low} to {scale.high}"
    if has_words and scale.labels:
        text += f" ({', '.join(scale.labels)})"
    return f"{text}, {'lower' if scale.lower_is_better else 'higher'} is better"


def _shown(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
