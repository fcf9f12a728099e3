"""How long a workload takes, and what that time is paid."""

from math import ceil

from qgeval.languages import profile
from qgeval.specs.study import StudySpec

# The assumptions behind the estimated time, which the dashboard checks against real raters.
# Each kind of criterion states its own.
SECONDS_TO_START = 120
SECONDS_TO_READ_A_QUESTION = 5
CHARACTERS_READ_PER_SECOND = 18


def workload_seconds(characters: float, tasks: float, spec: StudySpec) -> float:
    """For this many tasks on passages of this total length, with all that comes on top."""
    examples = (*spec.gold, *spec.practice)
    characters += sum(len(example.context) for example in examples)
    extras = spec.attention_checks + spec.degraded_questions + spec.repeats + len(examples)
    responding = sum(criterion.seconds for criterion in spec.criteria)
    each = SECONDS_TO_READ_A_QUESTION * spec.questions_per_task * len(spec.passes) + responding
    forms = 3 * SECONDS_TO_READ_A_QUESTION * (len(spec.comprehension) + len(spec.questionnaire))
    reading = characters * profile(spec.language).reading_effort / CHARACTERS_READ_PER_SECOND
    return SECONDS_TO_START + forms + reading + each * (tasks + extras)


def pay_for(minutes: float, per_hour: float) -> int:
    """In cents, rounded up, since the nearest cent can fall under a panel's minimum."""
    return ceil(round(per_hour * minutes * 100 / 60, 6))


def usual_fee(panel: str) -> float:
    """In percent of the pay. Prolific's is that for academics and non-profits."""
    return 33.3 if panel == "prolific" else 0.0
