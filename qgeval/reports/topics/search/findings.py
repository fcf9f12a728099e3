"""What a report says of a search for the best system. The study made the decisions, not we."""

from collections.abc import Iterator

from qgeval.reports.results import Results
from qgeval.reports.sources import FOR_THIS_REPORT
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.wording import listed, plural
from qgeval.specs.manifest import Manifest
from qgeval.specs.search import Search


def search_findings(results: Results) -> Iterator[str]:
    search = results.manifest.search
    assert search
    if not search.looks:
        yield "The search for the best system has not completed its first stage."
        return
    last, measure = search.looks[-1], _measure(search, results.manifest)
    when = f"after {plural(len(search.looks), 'stage')} and {plural(last.passages, search.unit)}"
    if search.winner:
        yield (
            f"{search.winner} is within the margin of the best: with 95% confidence, no other "
            f"beats it by {search.margin:g} or more on {measure}. This was settled {when}."
        )
    else:
        state = {
            "ran_out": f"The {search.unit}s ran out before the best system was found",
            "stopped": "The study was closed before the best system was found",
            "running": "The search for the best system is not finished",
        }[search.outcome]
        rivals = f", but {listed(last.rivals, last='or')} may yet beat it by {search.margin:g}"
        yield f"{state}. {last.leader} leads on {measure} {when}{rivals * bool(last.rivals)}."
    yield from _missing_questions(results, last.leader)
    if any(contender.dropped for contender in last.standings):
        yield "A dropped system is shown not to win by the margin. It need not be worse."
    if search.repeated_looks:
        yield (
            f"An interim analysis was repeated {plural(search.repeated_looks, 'time')}, "
            "after raters "
            "were excluded or withdrew. The confidence holds only if that had nothing to do with "
            "the result."
        )
    if any(one.reason == FOR_THIS_REPORT for one in results.manifest.exclusions):
        yield "This verdict is the study's own, and counts the raters whom this report leaves out."


def _missing_questions(results: Results, leader: str) -> Iterator[str]:
    """A system could otherwise win unnoticed by giving questions only for the easy inputs."""
    coverage = results.select("coverage", system=leader)
    if lacking := int(coverage["inputs_lacking"].sum()):
        yield (
            f"{leader} has no rated question for {plural(lacking, 'input')} on which other systems "
            "were rated. It was compared only on the rest, so those did not count against it."
        )


def search_method(search: Search, manifest: Manifest) -> str:
    units, scales, measure = f"{search.unit}s", manifest.scales, _measure(search, manifest)
    gated = any(scales[name].requires for name in search.criteria if name in scales)
    sentences = (
        f"To find the best system on {measure}, {units} were rated in random order, in "
        f"stages. After each, a system was dropped if it was shown not to beat the leader by "
        f"{search.margin:g} on the {units} that both had (empirical likelihood over {units}, "
        "allowing for raters, with a 5% error rate spread over the rivals and "
        f"{plural(search.planned_looks, 'planned interim analysis', 'planned interim analyses')}).",
        "A dropped system returned if the lead changed, and a leader shown to be within the margin "
        "of the scale's top had cleared all others.",
        "In these decisions, but not in the means, a criterion that was not asked because an "
        "earlier one had failed counted as the lowest point." * gated,
        "Systems' intervals and tests are widened to hold at any of the interim analyses.",
    )
    return " ".join(filter(None, sentences))


def _measure(search: Search, manifest: Manifest) -> str:
    titles = [spoken_criterion(manifest, name) for name in search.criteria]
    names = listed(titles, len(titles))
    return names if len(search.criteria) == 1 else f"the mean of {names}"
