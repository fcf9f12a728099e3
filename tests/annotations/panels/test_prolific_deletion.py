from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.domain.project_deletion import delete_project
from annotations.domain.studies import lifecycle
from annotations.panels.prolific import listings, tokens
from qgeval.errors import QgevalError


def delete(run):
    delete_project(run.owner, run.study.project, name="Project")


def test_a_project_is_not_deleted_until_its_study_has_stopped_on_prolific(run):
    run.do(lifecycle.move_study, "close")
    with pytest.raises(QgevalError, match="Prolific is still sending"):
        delete(run)
    run.sync()
    delete(run)


def test_without_a_token_an_old_status_does_not_stand_in_the_way(run):
    run.sync()
    tokens.remove_token(run.owner, run.study.project)
    run.do(lifecycle.move_study, "close")
    with pytest.raises(QgevalError, match="Prolific is still sending"):
        delete(run)
    listings.store(run.listing, synced_at=timezone.now() - timedelta(days=2))
    delete(run)
