import pytest
from django.urls import reverse

from annotations.domain.items import scores
from annotations.domain.studies import lifecycle
from annotations.models import Job, Project
from tests.bot import Bot, items_table
from worker import tasks

PORTUGUESE = {
    "context": "Os faroleiros queimavam óleo durante a noite, e depois passaram a usar gás.",
    "reference": "O que os faroleiros queimavam durante a noite?",
    "question": "Quando foi que os faroleiros passaram a usar gás?",
}


@pytest.mark.parametrize(
    ("entries", "tag"),
    [({"language": "he"}, "he"), ({"language": "en", "language_tag": "es_pe"}, "es-PE")],
)
def test_a_project_takes_a_listed_language_or_a_tag(signed_in, entries, tag):
    signed_in.post(reverse("projects"), {"name": "Mine", **entries})
    assert Project.objects.get().language == tag


def test_a_mistaken_tag_comes_back_with_advice(signed_in):
    entries = {"name": "Mine", "language": "en", "language_tag": "jp"}
    page = signed_in.post(reverse("projects"), entries).text
    assert "For Japanese, give ja" in page
    assert 'name="language_tag" value="jp"' in page


def test_raters_read_the_researchers_wording_from_the_right(launched):
    own = {"name": "fluency", "title": "שטף", "labels": ["לא", "כן"]}
    study = launched(language="he", criteria=[own], wording={"next": "הבא"})
    bot = Bot(study).start()
    assert '<html lang="he" dir="rtl">' in bot.response.text
    assert "הבא" in bot.text
    assert "שטף" in bot.text
    assert "Cannot judge" in bot.text


def test_the_design_page_says_that_wording_is_missing(owner, project, signed_in):
    study = lifecycle.create_study(owner, project, {"name": "Study", "language": "fa"})
    page = signed_in.get(reverse("study", args=[study.pk]), follow=True).text
    assert "no wording in Persian" in page


def test_scoring_is_refused_until_the_projects_language_is_right(owner, project, add_items, api):
    def scored():
        project.refresh_from_db()
        job = scores.start_scoring(owner, project, {"metrics": ["bleu4"]})
        while tasks.run_job(job.pk):
            pass
        return Job.objects.get(pk=job.pk)

    # An earlier test's job may have had the same id.
    tasks._check_items.cache_clear()
    add_items(items_table(1).assign(answer="óleo", **PORTUGUESE))
    assert "set the project's language to Portuguese (pt)" in scored().error
    changed = api("patch", f"projects/{project.pk}/", language="pt-br")
    assert (changed["name"], changed["language"]) == ("Project", "pt-BR")
    assert scored().state == Job.State.DONE
