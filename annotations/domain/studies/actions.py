"""What can be done to a study by name, with no further input. Each gives the study to turn to."""

from collections.abc import Callable
from functools import partial

from django.contrib.auth.models import User

from annotations.domain.studies import launch, lifecycle
from annotations.models import Study

ACTIONS: dict[str, Callable[[User, Study], Study]] = {
    "preview": launch.preview_study,
    "launch": launch.launch_study,
    **{move: partial(lifecycle.move_study, move=move) for move in lifecycle.MOVES},
    "open-all": lifecycle.open_all_places,
    "clone": lifecycle.clone_study,
}
