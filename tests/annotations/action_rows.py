"""The rows that only `actions` need, each in the state in which its action succeeds."""

from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotations.domain.accounts import member_invitations, users
from annotations.domain.accounts.projects import create_project
from annotations.domain.archives.copies import mark_as_copies
from annotations.domain.items import systems
from annotations.domain.items.importing import staging
from annotations.domain.items.importing.imports import import_files
from annotations.domain.jobs import job_control
from annotations.domain.rating import exclusions
from annotations.domain.results import comparisons
from annotations.domain.studies import launch, lifecycle
from annotations.models import Study
from annotations.panels.prolific import drafts, listings, payments, quotes, sync
from qgeval.errors import QgevalError
from qgeval.tables.source import Upload
from tests.bot import Bot, items_table
from worker.tasks import run_job


def add_rows(w):
    _add_projects(w)
    _add_material(w)
    _add_comparisons(w)
    w.paused = launch.launch_study(w.owner, lifecycle.clone_study(w.owner, w.study))
    lifecycle.move_study(w.owner, w.paused, "pause")
    Study.objects.filter(pk=w.paused.pk).update(open_places=1)
    w.excluded = w.study.raters.get(panel_id="EDITORS-id4")
    exclusions.exclude_rater(w.owner, w.excluded, reason="Careless")
    _add_listings(w)


def _add_projects(w):
    w.spare = create_project(w.owner, {"name": "Spare"})
    host = users.add_user("host")
    _, link = member_invitations.invite_member(host, create_project(host, {"name": "Other"}), {})
    w.join_token = link.split("/")[-2]


def _add_comparisons(w):
    """One that is finished, and a project that has yet to ask for one."""
    run_job(comparisons.start_comparison(w.owner, w.project).job.pk)
    w.scored = create_project(w.owner, {"name": "Scored"})
    items = items_table(1)
    import_files(w.owner, w.scored, [items], {"kind": "items"})
    scores = items[["input_id", "system"]].assign(mine=0.5)
    import_files(w.owner, w.scored, [scores], {"kind": "scores"})


def _add_material(w):
    import_files(w.owner, w.spare, [items_table(1)], {"kind": "items"})
    w.unused_input = w.spare.inputs.get()
    w.references = systems.add_references(w.owner, w.spare)
    import_files(w.owner, w.spare, [items_table(2)[2:]], {"kind": "items"})
    model = {"model": "google-t5/t5-small"}
    w.cancelled = systems.add_model(w.owner, w.spare, name="cancelled", values=model)
    job_control.cancel_job(w.owner, w.cancelled)

    w.trained_from = w.system
    variant = w.project.systems.get(name="MEMBERS-beta")
    w.project.trainings.update(base=w.trained_from, system=variant, result={})

    ratings = SimpleUploadedFile("ratings.csv", b"input_id,system,rater,fluency\nin0,alpha,r1,3\n")
    files = [Upload(ratings.name, ratings.file)]
    w.staged_ratings = staging.stage_files(w.owner, w.spare, files, {"kind": "ratings"})


def _add_listings(w):
    def drafted():
        study = launch.launch_study(w.owner, lifecycle.clone_study(w.owner, w.prolific))
        drafts.write_draft(w.owner, study)
        return study

    w.unpublished = drafted()
    w.unlinked = drafted()
    w.remote_id = w.fake.study["id"]
    listings.listing_of(w.unlinked).delete()

    w.copied = drafted()
    mark_as_copies(Study.objects.filter(pk=w.copied.pk))

    w.slow = drafted()
    w.fake.study["status"] = "ACTIVE"
    submission = w.fake.accept()
    Bot(w.slow, "?" + urlencode(w.fake.parameters(submission))).start().finish()
    submission["status"] = "APPROVED"
    w.slow.raters.update(consented_at=timezone.now() - timedelta(hours=1))

    w.crowded = drafted()
    quote = quotes.quote_publishing(w.owner, w.crowded)
    payments.confirm_payment(w.owner, w.crowded, quote.pk, total=quote.total)
    w.fake.complete(w.fake.accept(), "GUESSED")
    sync.sync_now(w.owner, w.crowded)
    w.empty = listings.listing_of(w.crowded).submissions.get()
    w.fake.accept()
    launch.add_ratings(w.owner, w.crowded, count=1)

    bonus = {"amount": "1", "reason": "Thanks", "submissions": [w.empty.name]}
    w.uncertain = quotes.quote_bonus(w.owner, w.crowded, bonus)
    w.fake.fail("/pay/", None)
    with pytest.raises(QgevalError, match="may have been paid"):
        payments.confirm_payment(w.owner, w.crowded, w.uncertain.pk, total=w.uncertain.total)
    sent_at = timezone.now() - timedelta(hours=1)
    w.uncertain.listing.payments.filter(pk=w.uncertain.pk).update(confirmed_at=sent_at)
