"""A project that was imported or restored while its study runs on Prolific."""

import pytest
from click.testing import CliRunner

from annotations.domain.archives import moving
from annotations.domain.studies import lifecycle
from annotations.models import Study
from annotations.panels.prolific import drafts, quotes, review, sync, tokens
from qgeval.cli import main
from qgeval.errors import QgevalError
from tests.annotations.panels.conftest import Run
from tests.annotations.panels.fake_prolific import TOKEN
from tests.annotations.panels.people import Researcher

BONUS = {"amount": "1", "reason": "Thanks", "submissions": ["r1"]}


@pytest.fixture
def export(tmp_path, settings):
    """Exports a run's project, and gives a function that imports it."""
    settings.MEDIA_ROOT = tmp_path / "files"

    def pack(run):
        moving.export_project(run.owner, run.study.project, tmp_path / "p.zip", lambda *_: None)

        def unpack(instead_of_the_original):
            if instead_of_the_original:
                Study.objects.all().delete()
            with (tmp_path / "p.zip").open("rb") as file:
                project = moving.import_project(run.owner, file, lambda *_: None)
            tokens.set_token(run.owner, project, TOKEN)
            return Run(run.owner, project.studies.get(), run.fake)

        return unpack

    return pack


@pytest.mark.parametrize("moved", [True, False])
def test_a_copy_changes_nothing_on_prolific(run, export, fake, signed_in, moved):
    run.take_part()
    run.do(quotes.quote_bonus, BONUS)
    copy = export(run)(instead_of_the_original=moved)
    assert not copy.listing.payments.filter(state="quoted").exists()
    before = len(fake.calls)
    for action in (drafts.write_draft, sync.sync_now, *quotes.PLAIN_QUOTES.values()):
        with pytest.raises(QgevalError, match="is a copy"):
            copy.do(action)
    with pytest.raises(QgevalError, match="is a copy"):
        copy.do(quotes.quote_bonus, BONUS)
    with pytest.raises(QgevalError, match="is a copy"):
        copy.do(review.ask_to_return, "r1", reason="Please")
    with pytest.raises(QgevalError, match="is a copy"):
        copy.do(review.reject, "r1", message="x" * 100, confirmed=True)
    assert len(fake.calls) == before
    copy.do(lifecycle.move_study, "close")
    sync.sync_studies()
    assert fake.study["status"] == "ACTIVE"
    page = Researcher(signed_in, f"/studies/{copy.study.pk}/prolific/").text
    assert [one for one in ("Publish…", "the draft", "Approve", "by hand") if one in page] == []


def test_a_copy_beside_the_original_cannot_take_its_study_over(run, export):
    with pytest.raises(QgevalError, match=r"does not lead to this one.*clone"):
        export(run)(instead_of_the_original=False).do(sync.take_over)


def test_a_copy_made_before_the_draft_does_not_publish_a_second_study(new_run, export, fake):
    run = new_run()
    unpack = export(run)
    run.publish()
    copy = unpack(instead_of_the_original=True)
    copy.take_part()
    with pytest.raises(QgevalError, match="is a copy"):
        copy.publish()
    copy.do(sync.take_over)
    with pytest.raises(QgevalError, match="is published"):
        copy.publish()
    assert len(fake.studies) == 1


@pytest.mark.parametrize("way", ["page", "command"])
def test_a_copy_that_takes_over_runs_the_study(run, export, fake, signed_in, monkeypatch, way):
    monkeypatch.setattr("qgeval.site.startup.prepare", lambda **_: None)
    copy = export(run)(instead_of_the_original=True)
    copy.do(lifecycle.move_study, "pause")
    if way == "page":
        me = Researcher(signed_in, f"/studies/{copy.study.pk}/prolific/")
        assert "no longer in use?" in me.press("Take the study over").text
        me.press("Yes")
    else:
        CliRunner().invoke(main, ["prolific", "take-over", str(copy.study.pk)], "y\n")
    sync.sync_studies()
    assert fake.study["status"] == "PAUSED"


def test_it_neither_repeats_nor_punishes_what_happened_after_it_was_made(run, export, fake):
    first, second = run.take_part().submission, run.take_part().submission
    run.buy(quotes.quote_bonus, BONUS | {"reason": "Earlier"})
    unpack = export(run)
    run.buy(quotes.quote_bonus, BONUS)
    run.take_part()
    copy = unpack(instead_of_the_original=True)
    copy.do(sync.take_over)

    r1, _, unknown = copy.sync().values()
    assert r1["bonus_cents"] == 200
    assert (unknown["advice"], unknown["ground"]) == ("finished in another copy", "")
    with pytest.raises(QgevalError, match="had a bonus of this amount"):
        copy.do(quotes.quote_bonus, BONUS)
    copy.buy(quotes.quote_bonus, BONUS | {"submissions": ["r1", "r2"]})
    assert fake.bonuses == {first["participant"]: 200, second["participant"]: 100}
