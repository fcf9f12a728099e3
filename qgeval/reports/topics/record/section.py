"""The closing section: methods, assumptions, what was left out, and signatures."""

from collections.abc import Iterator

from qgeval.reports.document import MOST_PRINTED_ROWS, Block, Table, Text
from qgeval.reports.methods import methods
from qgeval.reports.results import Results
from qgeval.reports.wording import number

_MOST_UNMATCHED = 500


def blocks(results: Results) -> Iterator[Block]:
    yield Text(methods(results))
    yield from map(Text, map(results.isolate, results.notes))
    if len(rows := results.tables["left_out"]):
        yield Table(
            "left-out",
            "What was left out",
            "Ratings that do not count enter no figure, and rows without a match no correlation.",
            ["What", "Why", "Count"],
            [
                [what, why, f"{n:,}"]
                for what, why, n in rows[["what", "reason", "count"]].to_numpy()
            ],
            word_columns=2,
        )
    if len(rows := results.tables["unmatched"]):
        shown = rows[["problem", "file", "input_id", "system", "rank", "row"]].head(_MOST_UNMATCHED)
        yield Table(
            "unmatched",
            "Rows that fail to match",
            f"{len(shown):,} of {len(rows):,}. The CSV, XLSX and JSON formats hold them all.",
            ["Problem", "File", "Input", "System", "Rank", "Row"],
            shown.astype("str").to_numpy().tolist(),
            word_columns=4,
            detail=True,
            in_print=len(shown) <= MOST_PRINTED_ROWS,
            prose=True,
        )
    if results.dataset.responses:
        yield _coverage(results)
    yield _signatures(results)


def _coverage(results: Results) -> Table:
    coverage = results.tables["coverage"].set_index("system").drop(columns="ratings_source")
    coverage = coverage.dropna(axis="columns", how="all")
    return Table(
        "coverage",
        "Items by system",
        "A system lacks an input when only other systems were rated on it.",
        ["System", *(name.replace("_", " ").capitalize() for name in coverage.columns)],
        [[name, *(number(n, 0) for n in counts)] for name, *counts in coverage.itertuples()],
        detail=True,
    )


def _signatures(results: Results) -> Table:
    signature, manifest = results.signature, results.manifest
    on_ratings = [
        ["Ratings", f"{signature['ratings']:,}, SHA-256 {signature['ratings_sha256'][:16]}"],
        ["Resamples", f"{results.settings.resamples:,}, seed {results.settings.seed}"],
    ]
    lines = [
        *(on_ratings if results.dataset.responses else []),
        ["Versions", ", ".join(map(" ".join, signature["versions"].items()))],
        *([name, info.signature] for name, info in manifest.metrics.items() if info.signature),
        *([name, text] for name, text in manifest.systems.items() if text),
    ]
    caption = "What these numbers depend on."
    return Table(
        "signatures", "Signatures", caption, ["Of", "Signature"], lines, 2, True, prose=True
    )
