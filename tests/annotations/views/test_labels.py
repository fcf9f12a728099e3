"""Studies that ask for categories or for text."""

import re

import krippendorff
import pytest

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files, with_side_files
from annotations.domain.results import dashboard
from annotations.domain.studies import lifecycle
from annotations.models import Assignment, Study
from qgeval.specs.criteria import presets
from tests.annotations.views.test_researcher import submit
from tests.bot import Bot, exported, items_table

LABELS = ["Fine", "Vague", "Wrong"]
CHOICE = {"name": "kind", "kind": "choice", "definition": "Which?", "labels": LABELS}
MULTIPLE = CHOICE | {"name": "errors", "kind": "multiple"}
TEXT = {"name": "why", "kind": "text", "definition": "Why?"}
EXAMPLE = {"context": "It rained.", "question": "Did it?"}


def entries(criterion, number):
    if criterion is MULTIPLE:
        return {f"errors-{number}": number}
    return {criterion["name"]: number}


def work(study, answer):
    bot = Bot(study).start()
    while bot.page.xpath("//form[@data-number]"):
        assert bot.submit(**answer(bot)).response.status_code == 200
    return bot.submit()


def test_the_design_page_adds_presets_and_gold_that_survive_a_change_of_language(
    signed_in, owner, project, add_items
):
    add_items()
    draft = lifecycle.create_study(owner, project, {"name": "D", "criteria": ["bloom_level", TEXT]})
    design = f"/studies/{draft.pk}/design/"
    submit(
        signed_in,
        design + "criteria/new/?kind=multiple",
        **MULTIPLE | {"title": "E", "labels": "A\r\nB"},
    )
    form = signed_in.get(design + "gold/new/").text
    assert ("Remember" in form, "expected_why" in form) == (True, False)
    submit(signed_in, design + "gold/new/", expected_bloom_level="2", **EXAMPLE)
    lifecycle.edit_study(owner, draft, {"language": "ar"})
    spec = Study.objects.get(pk=draft.pk).spec
    assert spec.criteria[0] == presets("ar")["bloom_level"]
    assert spec.criteria[2].labels == ("A", "B")
    assert spec.gold[0].expected == {"bloom_level": (2,)}


def test_the_api_takes_the_presets_and_each_kind(api, project):
    criteria = [
        "question_errors",
        {"name": "bloom_level", "kind": "choice", "labels": LABELS},
        TEXT,
    ]
    study = api("post", f"projects/{project.pk}/studies/", 201, name="S", criteria=criteria)
    errors, bloom, text = study["settings"]["criteria"]
    assert (errors["kind"], bloom["descriptions"], text["optional"]) == ("multiple", [], False)


@pytest.mark.parametrize("criterion", [CHOICE, MULTIPLE, TEXT], ids=lambda one: one["kind"])
@pytest.mark.parametrize("is_careful", [True, False])
def test_checks_tell_a_careful_rater_from_one_who_always_gives_the_first(
    launched, criterion, is_careful
):
    gold = [] if criterion is TEXT else [EXAMPLE | {"expected": {criterion["name"]: [2]}}]
    checks = {"attention_checks": 2, "gold": gold, "repeats": 1}
    study = launched(items_table(4, "ab"), criteria=[criterion], **checks)

    def answer(bot):
        told = re.search(r"only “(\w+)”|the number (\d+)", bot.heading)
        if told and is_careful:
            return entries(criterion, told[2] or LABELS.index(told[1]) + 1)
        return entries(criterion, 2 if is_careful else 1)

    work(study, answer)
    quality = Assignment.objects.get().quality
    assert quality["checks"]["attention"] == [2 * is_careful, 2]
    assert quality["checks"].get("gold") == (None if criterion is TEXT else [is_careful, 1])
    assert quality["self_agreement"] == (None if criterion is TEXT else 1)


def test_practice_names_the_expected_categories(launched):
    practice = [EXAMPLE | {"expected": {"errors": [2, 3]}}]
    bot = Bot(launched(criteria=[MULTIPLE], practice=practice)).start()
    text = bot.submit(**entries(MULTIPLE, 0)).text
    assert "Errors: None of these" in text
    assert "We would choose: Vague, Wrong." in text


def test_an_optional_text_that_is_left_empty_does_not_count(launched, tmp_path):
    study = launched(items_table(1, "ab"), criteria=[TEXT | {"optional": True}])
    work(study, lambda bot: {"why": "Too long" * ("way 0" in bot.heading)})
    rows = {(row["value"], row["reason"]) for row in exported(study, tmp_path)}
    assert rows == {("Too long", ""), ("", "left empty")}


def test_the_dashboard_and_the_item_page_show_categories_also_after_an_import(
    launched, owner, signed_in, tmp_path
):
    study = launched(items_table(4, "a"), criteria=[CHOICE, TEXT], ratings_per_item=2)
    given = [[2, 2, 3, 1], [2, 3, 3, 1]]
    for own in given:
        work(study, lambda bot, own=own: {"kind": own[int(bot.heading[-2])], "why": "<b>So</b>"})
    (row,) = dashboard.agreement_so_far(study)
    alpha = krippendorff.alpha(given, level_of_measurement="nominal")
    assert (row["alpha"], row["raw_agreement"], row["mean"]) == (pytest.approx(alpha), 0.75, None)

    exported(study, tmp_path)
    elsewhere = create_project(owner, {"name": "Elsewhere"})
    import_files(owner, elsewhere, [tmp_path / "items.csv"], {"kind": "items"})
    files = with_side_files([tmp_path / "ratings.csv"])
    for count in (16, 0):
        assert import_files(owner, elsewhere, files, {"kind": "ratings"}).count == count
    for project in (study.project, elsewhere):
        page = signed_in.get(f"/inputs/{project.inputs.get(key='in0').pk}/").text
        assert '<bdi>Vague</bdi> <span class="muted">(2 raters)' in page
        assert "&lt;b&gt;So" in page
