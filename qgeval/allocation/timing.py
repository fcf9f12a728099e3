"""How long a workload takes, and what that time is paid."""

from math import ceil

from qgeval.specs.study import StudySpec

# The assumptions behind the estimated time, which the dashboard checks against real raters.
SECONDS_TO_START = 120
SECONDS_TO_READ_A_QUESTION = 5
SECONDS_PER_RATING = 3
CHARACTERS_READ_PER_SECOND = 18


def workload_seconds(characters: float, questions: float, spec: StudySpec) -> float:
    """For this many questions on passages of this total length, with all that comes on top."""
    examples = (*spec.gold, *spec.practice)
    characters += sum(len(example.context) for example in examples)
    extras = spec.attention_checks + spec.degraded_questions + spec.repeats + len(examples)
    each = SECONDS_TO_READ_A_QUESTION * len(spec.passes) + SECONDS_PER_RATING * len(spec.criteria)
    forms = 3 * SECONDS_TO_READ_A_QUESTION * (len(spec.comprehension) + len(spec.questionnaire))
    reading = characters / CHARACTERS_READ_PER_SECOND
    return SECONDS_TO_START + forms + reading + each * (questions + extras)


def pay_for(minutes: float, per_hour: float) -> int:
    """In cents, rounded up, since the nearest cent can fall under a panel's minimum."""
    return ceil(round(per_hour * minutes * 100 / 60, 6))
