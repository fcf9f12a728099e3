"""No two statements of a report contradict each other, however awkward the study."""

import re

import numpy as np
from hypothesis import example, given, settings

from qgeval.reports.analyze import analyze
from qgeval.reports.topics.summary.section import opening_tables
from tests.reports.awkward_studies import Layout, awkward_study, layouts

NUMBER = r"−?\d+\.\d+"
ROUNDING = 1e-9
# What the findings say, for each answer to "Trust it?" in the opening table.
TRUST = {
    "Yes": "can be trusted to follow",
    "As a rough guide": "is a rough guide to",
    "No": "No metric can be trusted",
    "Too few data": "The data are too few",
}
AGREEMENT = {
    "Good": "Raters agree well",
    "Fair": "Raters agree enough",
    "Poor": "Single ratings are unreliable",
    "Uncertain": "too few to rely on ordinal alpha",
    "No variation": "Agreement on fluency is undefined",
    "Not measured": "Agreement on fluency is undefined",
}


class Statements:
    def __init__(self, report):
        self.tables = report.tables
        self.text = " ".join(report.findings)
        opening = opening_tables(report._results)
        self.glance = dict(zip(opening.at_a_glance.header, *opening.at_a_glance.rows, strict=True))
        self.main_table = opening.main_table
        judged = self.tables["correlations_without_references"]
        self.correlations = judged if len(judged) else self.tables["correlations"]

    def says(self, pattern):
        return re.search(pattern, self.text) is not None

    def figures(self, pattern):
        return [figure(text) for text in re.findall(pattern, self.text)]


def figure(text):
    return float(text.replace("−", "-"))


def estimates_lie_in_their_intervals(said):
    for name, table in said.tables.items():
        if "low" in table:
            rows = table.dropna(subset="low")
            estimate = rows["estimate" if "estimate" in rows else "mean"]
            assert estimate.between(rows["low"] - ROUNDING, rows["high"] + ROUNDING).all(), name
    for quoted in re.findall(rf"({NUMBER}) \[({NUMBER}), ({NUMBER})\]", said.text):
        estimate, low, high = map(figure, quoted)
        assert low <= estimate <= high
    assert not said.says(r"\bnan\b|[ (\[]–")


def p_values_agree_with_intervals(said):
    for name in ("differences", "metric_differences", "comparisons"):
        rows = said.tables[name].dropna(subset="p")
        assert (rows["p_adjusted"] >= rows["p"] - ROUNDING).all(), name
        if "low" in rows:
            excludes_zero = (rows["low"] > 0) | (rows["high"] < 0)
            assert (excludes_zero == (rows["p"] < 0.05)).all(), name


def a_winner_has_the_higher_figure(said):
    wins = rf"\(({NUMBER})\) (?:is rated above|scores better than) \w+ \(({NUMBER})\)"
    paired = rf"\(({NUMBER}) against ({NUMBER})"
    for ahead, behind in re.findall(wins, said.text) + re.findall(paired, said.text):
        assert figure(ahead) >= figure(behind)


def the_opening_names_the_findings_leader(said):
    leaders = re.findall(r"s\d", said.glance["Who leads"])
    is_established = said.glance["Is the lead established?"].startswith(("Yes", "Partly"))
    win = re.search(r"(s\d)(?: \(\S+\))? is rated above (.*?)\.(?: [A-Z]|$)", said.text)
    if is_established:
        assert win
        assert win[1] in leaders
        assert not said.says("No two systems are shown|too few ratings to compare")
    if win and ", but " not in win[2]:
        assert not set(leaders) & set(re.findall(r"s\d", win[2]))
        assert is_established or win[1] not in leaders


def the_main_table_marks_no_system_as_best_and_worse(said):
    cells = [cell for row in said.main_table.rows for cell in row if not isinstance(cell, str)]
    assert not any(cell.bold and "†" in cell.marks for cell in cells)


def the_opening_gives_the_findings_verdicts(said):
    for answer, words in TRUST.items():
        assert said.says(words) == (said.glance["Trust it?"] == answer)
    agreement = said.glance["Raters' agreement"].partition(" (")[0]
    assert said.says(AGREEMENT[agreement])


def no_metric_passes_the_ceiling(said):
    ceilings = said.tables["ceilings"].dropna(subset="estimate").set_index("level")
    assert (ceilings["estimate"] > 0).all()
    pearson = said.correlations.query("coefficient == 'pearson'").dropna(subset="low")
    for level, ceiling in ceilings.iterrows():
        rows = pearson[(pearson["level"] == level) & (pearson["n"] >= ceiling["n"] / 2)]
        assert (rows["estimate"].abs() <= ceiling["estimate"] + ROUNDING).all()
    for ceiling in said.figures(rf"would reach about r = ({NUMBER})"):
        assert all(r <= ceiling for r in said.figures(rf"\(r = ({NUMBER})"))


def a_correction_only_strengthens_a_correlation(said):
    plain = said.correlations.query("level == 'item' and coefficient == 'pearson'")
    corrected = said.tables["corrected_correlations"].dropna(subset="estimate")
    for row in corrected.merge(plain, on="metric", suffixes=("", "_plain")).itertuples():
        assert np.isclose(row.estimate * np.sqrt(row.reliability), row.estimate_plain)
        assert not row.low < row.low_plain or row.low_plain <= 0
        assert not row.high > row.high_plain or row.high_plain >= 0


def statements_on_noise_agree(said):
    is_trusted = said.says("can be trusted to follow")
    if said.says("Raters agree well"):
        assert not said.says("agree too little|Noisy ratings shrink")
        assert all(r >= 0.8 for r in said.figures(rf"would reach about r = ({NUMBER})"))
    if is_trusted:
        assert not said.says("agree too little")
    if said.says("Agreement on fluency is undefined"):
        assert not said.says("would reach|Noisy ratings shrink")
    if said.says("cannot be corrected.*two ratings"):
        assert not said.says("would reach")


def no_metric_ranks_systems_that_do_not_differ(said):
    if said.says("To rank these systems, use"):
        assert said.says("is rated above")


CHECKS = (
    estimates_lie_in_their_intervals,
    p_values_agree_with_intervals,
    a_winner_has_the_higher_figure,
    the_opening_names_the_findings_leader,
    the_main_table_marks_no_system_as_best_and_worse,
    the_opening_gives_the_findings_verdicts,
    no_metric_passes_the_ceiling,
    a_correction_only_strengthens_a_correlation,
    statements_on_noise_agree,
    no_metric_ranks_systems_that_do_not_differ,
)


def statements_of(layout):
    return Statements(analyze(**awkward_study(layout), scale=(1, 5), resamples=200))


@settings(max_examples=40)
@given(layouts)
# A metric scored few questions of the overlap; equal systems had different inputs; and the
# references held half of the ratings.
@example(Layout(1191, 30, 3, 2, 0, "sparse", "gaps", 0.3, 0.05, 1.0, 0, 0.2, False))
@example(Layout(6993, 30, 8, 1, 7, "alike overlap", "gaps", 0.0, 0.05, 1.0, 0, 0.7, False))
@example(Layout(3020, 60, 2, 3, 3, "nested", "gaps", 1.0, 0.05, 1.0, 1, 1.0, True))
def test_no_two_statements_contradict_each_other(layout):
    said = statements_of(layout)
    for check in CHECKS:
        check(said)
