"""Answers about one criterion, by the number of their question."""

from qgeval.analysis.scope import ENOUGH_RATERS
from qgeval.reports.datasheet import comparing
from qgeval.reports.datasheet.form import Answer, Facts
from qgeval.reports.datasheet.kinds import KIND_ANSWERS
from qgeval.responses.criterion import Criterion
from qgeval.specs.criteria import presets
from qgeval.specs.manifest import Scale

_AGGREGATION = "A system's score is the mean of its questions' mean ratings."
_AGREEMENT = (
    "Krippendorff's alpha, Gwet's AC2 (quadratic weights) and raw agreement, on the questions with "
    "several ratings, with 95% bootstrap intervals."
)
_SELF_AGREEMENT = "The share of repeated questions that get the same rating again."
_LATER = Answer(todo="Known once the ratings are in.")


def criterion_answers(facts: Facts, name: str) -> dict[str, Answer]:
    spec = facts.spec
    if spec and spec.compares:
        methods = _agreement(facts, name, comparing.AGREEMENT, comparing.SELF_AGREEMENT)
        return _shown(spec.by_name[name]) | comparing.response_answers(facts, spec) | methods
    scale = facts.manifest.scales[name]
    criterion = spec.by_name.get(name) if spec else None
    gate = f" It is asked only if {scale.requires} passed." * bool(scale.requires)
    # Without labels, the scale may only have been read off the ratings.
    check = "" if scale.labels else "Check this against the scale that raters saw."
    size = "Continuous" if scale.level == "interval" else str(scale.high - scale.low + 1)
    answers = {
        "4.3.3": Answer(size, todo=check),
        "4.3.4": Answer(_values(scale), todo=check),
        "4.3.6": Answer("N/A"),
        "4.3.9": Answer(_AGGREGATION),
        "4.3.10": _tests(facts),
        **(_shown(criterion) if criterion else {}),
    }
    between = _AGREEMENT
    if not scale.is_numeric:
        own = KIND_ANSWERS[scale.kind](criterion or scale.criterion(name))
        between = own.pop("4.3.11.1", Answer(between)).text
        answers |= own
        if len(facts.items) == 1:
            answers["4.3.10"] = _tests(facts)
    answers["4.3.9"] = Answer(answers["4.3.9"].text + gate)
    return answers | _agreement(facts, name, between, _SELF_AGREEMENT)


def _tests(facts: Facts) -> Answer:
    if len(facts.items) == 1:
        return Answer("None: there is only one system.")
    raters = " and by rater" * (facts.raters is None or facts.raters >= ENOUGH_RATERS)
    widened = " They are widened for the study's interim analyses." * facts.is_search
    return Answer(
        "Paired differences in mean rating, with 95% intervals and two-sided tests clustered by "
        f"{facts.unit}{raters}, and the step-down max-T correction over the pairs of systems."
        f"{widened}"
    )


def _values(scale: Scale) -> str:
    if len(scale.labels) != scale.high - scale.low + 1:
        return f"{scale.low} to {scale.high}"
    points = enumerate(scale.labels, scale.low)
    return "; ".join(str(at) if label == "-" else f"{at}: {label}" for at, label in points)


def _shown(criterion: Criterion) -> dict[str, Answer]:
    answers = {
        "4.2.1": Answer(options=(2,)),
        "4.2.2": Answer(options=(1,)),
        "4.2.3": Answer(options=(1,)),
        "4.3.1.1": Answer(criterion.title),
        "4.3.2": Answer(criterion.definition or "No definition given."),
        "4.3.5": Answer(options=(3,) if criterion.level == "interval" else (1,)),
        "4.3.7": Answer(f"{criterion.title}: {criterion.definition}".removesuffix(": ")),
    }
    # A researcher's own criterion may instead ask for agreement, a count or a class.
    if criterion.name in presets("en"):
        answers["4.3.8"] = Answer(options=(2,))
    if criterion.needs_answer:
        answers["4.1.3"] = Answer(options=(2,))
    elif set(criterion.hides) == {"passage", "answer"}:
        answers["4.1.3"] = Answer(options=(1,))
    return answers


def _agreement(
    facts: Facts, name: str, between_method: str, within_method: str
) -> dict[str, Answer]:
    spec, measured = facts.spec, facts.measured.get(name)
    if measured:
        between, within = (
            Answer(text) if text else None for text in (measured.agreement, measured.self_agreement)
        )
    elif spec and name in spec.by_name and not spec.by_name[name].has_agreement:
        between = within = None
    elif spec:
        between = _LATER if spec.ratings_per_item > 1 or spec.overlap_share else None
        within = _LATER if spec.repeats else None
    else:
        return {}
    answers = {}
    for number, method, found, none in (
        ("4.3.11", between_method, between, Answer("InterAA not assessed")),
        ("4.3.12", within_method, within, Answer("IntraAA not assessed")),
    ):
        answers[f"{number}.1"] = Answer(method) if found else none
        answers[f"{number}.2"] = found or none
    return answers
