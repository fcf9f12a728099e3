"""How an export names the scores of the items which a study did not take."""

from pathlib import PurePath

STEM = "scores.unrated"
# The key of the study's design that says whether it drew its own items at random from all these.
DRAWN_AT_RANDOM = "drawn_at_random"


def is_unrated_file(name: str) -> bool:
    return PurePath(name).name in (f"{STEM}.csv", f"{STEM}.xlsx")
