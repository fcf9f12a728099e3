"""What raters wrote in their own words. The report lists it, and leaves the reading to people."""

from collections.abc import Iterator

from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, file_name
from qgeval.reports.draws import Draws
from qgeval.reports.kind_topic import KindTopic, Summary
from qgeval.reports.results import Results
from qgeval.reports.rows import Rows
from qgeval.reports.wording import listed, plural

_KIND = "text"
_MOST_LISTED = 500


def _add_texts(rows: Rows, dataset: Dataset, criterion: str, draws: Draws) -> None:
    coded = dataset.coded[criterion]
    items = dataset.items.reindex(columns=[*KEY, "question"], fill_value="")
    about = items.iloc[coded.item].itertuples(index=False, name=None)
    for item, rater, text in zip(about, coded.rater, coded.responses, strict=True):
        cells = dict(zip(items.columns, item, strict=True))
        rows.add("texts", criterion=criterion, **cells, rater=dataset.raters[rater], text=text)


def _findings(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds(_KIND):
        coded = results.dataset.coded[criterion]
        texts = plural(len(coded.once), "text")
        questions = plural(len(set(coded.item)), "question")
        yield f"For {results.spoken(criterion)}, raters wrote {texts} about {questions}."


def _methods(results: Results) -> Iterator[str]:
    names = listed(map(results.spoken, results.of_kinds(_KIND)))
    yield f"The texts for {names} entered no statistic."


def _blocks(results: Results) -> Iterator[Block]:
    criteria = results.of_kinds(_KIND)
    for criterion in criteria:
        rows = results.select("texts", criterion=criterion)
        shown = rows.head(_MOST_LISTED)
        about = shown["question"].mask(shown["question"] == "", shown["input_id"])
        yield Table(
            file_name("texts", criteria, criterion),
            f"{results.title(criterion)}: what raters wrote",
            f"{len(shown):,} of {len(rows):,}. The CSV, XLSX and JSON formats hold them all.",
            ["System", "Question", "Rater", "Text"],
            list(zip(shown["system"], about, shown["rater"], shown["text"], strict=True)),
            word_columns=4,
            detail=True,
            in_print=len(shown) <= MOST_PRINTED_ROWS,
            prose=True,
        )


TEXTS = KindTopic(
    name="texts",
    title="Raters' own words",
    kinds=(_KIND,),
    columns={"texts": "criterion input_id system rank question rater text"},
    add_tables=_add_texts,
    findings=_findings,
    methods=_methods,
    blocks=_blocks,
    summary=lambda results, criterion: Summary("Not tested", ""),
)
