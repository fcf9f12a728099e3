"""The topic of rewritten questions. Their edit rate is analysed with the ratings."""

from collections.abc import Iterator

import numpy as np

from qgeval.analysis.systems import system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.document import Block, Table, grid, with_notes
from qgeval.reports.draws import Draws
from qgeval.reports.kind_topic import KindTopic, Summary, measure_amounts
from qgeval.reports.results import Results
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.wording import listed, percent, with_interval


def _add_edits(rows: Rows, dataset: Dataset, criterion: str, draws: Draws) -> None:
    coded = dataset.coded[criterion]
    is_unchanged = [not response["changed"] for response in coded.responses]
    for code, share in system_means(coded.as_ratings(is_unchanged, 0, 1)).items():
        rows.add("unchanged", share, criterion=criterion, system=dataset.systems[code])
    for key, response in zip(dataset.keys_of(coded), coded.responses, strict=True):
        rows.add("rewrites", criterion=criterion, **key, **response)


def _findings(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds("edit"):
        responses = results.dataset.coded[criterion].once.responses
        rates = [response["rate"] for response in responses if response["changed"]]
        unchanged = percent(1 - len(rates) / len(responses))
        opening = f"On {spoken_criterion(results.manifest, criterion)}, {unchanged} of responses"
        yield f"{opening} leave the question as it was." + (
            f" The others have a mean edit rate of {np.mean(rates):.2f}." if rates else ""
        )


def _methods(results: Results) -> Iterator[str]:
    names = listed(spoken_criterion(results.manifest, name) for name in results.of_kinds("edit"))
    yield (
        f"For {names}, we took the translation edit rate of each question against its rewrite "
        "(HTER; Snover et al., 2006), as sacreBLEU computes it on words between spaces with case "
        "ignored, capped at 1."
    )


def _blocks(results: Results) -> Iterator[Block]:
    rows = results.tables["unchanged"]
    criteria, lines = grid(rows, ["system"], "criterion", with_interval)
    yield Table(
        "unchanged",
        "Questions that needed no change",
        with_notes("The share that raters left as they were, with 95% intervals.", rows["note"]),
        ["System", *map(results.title, criteria)],
        lines,
    )


EDITS = KindTopic(
    name="edits",
    title="Rewritten questions",
    kinds=("edit",),
    columns={
        "unchanged": f"criterion system {ESTIMATE}",
        "rewrites": "criterion input_id system rank rater changed text rate",
    },
    add_tables=_add_edits,
    findings=_findings,
    methods=_methods,
    blocks=_blocks,
    # The edit rate's own analysis says both.
    summary=lambda results, criterion: Summary("", ""),
    measure=measure_amounts,
    agreed_on="the edit rate",
)
