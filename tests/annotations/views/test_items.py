"""The list of questions, and an input's page."""

import re

import pandas as pd
import pytest
from lxml import html

from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating import exclusions
from annotations.domain.results.item_lists import ItemQuery, list_items
from tests.bot import Bot, items_table

PASSAGE = "Long ago. " * 200 + "Is </form> a <b>tag? The answer is number0."


@pytest.fixture
def study(owner, project, launched):
    """Scores fall, and the first rater's ratings rise, with the number of the passage."""
    items = items_table(3).assign(difficulty=["easy", "hard"] * 3)
    items.loc[items["input_id"] == "in0", "context"] = PASSAGE
    study = launched(items, criteria=["fluency"])
    table = items[["input_id", "system"]].assign(mine=[0.6, 0.5, 0.4, 0.3, 0.2, None])
    import_files(owner, project, [table], {"kind": "scores"})
    first, second = Bot(study).start(), Bot(study).start()
    for _ in range(len(items)):
        first.rate(1 + int(question_of(first)[-2]))
        second.rate(5, _comment=f"On {question_of(second)}")
    first.finish()
    second.finish()
    return study


def question_of(bot):
    return re.search(r"What is asked.*?\?", bot.text)[0]


def listed(client, project, **filters):
    """Each row's system, input, and the value that it is sorted by."""
    page = html.fromstring(client.get(f"/projects/{project.pk}/questions/", filters).text)
    rows = [[cell.text_content() for cell in row] for row in page.xpath("//tr[td]")]
    return [" ".join([row[-3], row[-1], *row[1:-3]]) for row in rows]


def cards(client, project, key):
    page = html.fromstring(client.get(f"/inputs/{project.inputs.get(key=key).pk}/").text)
    return [" ".join(" ".join(card.itertext()).split()) for card in page.xpath("//section")]


def test_the_list_is_filtered(signed_in, project, study, add_items):
    add_items(items_table(1, ["later"]).assign(input_id="new", status="dropped"))
    assert listed(signed_in, project)[:3] == ["alpha in0", "beta in0", "alpha in1"]
    assert listed(signed_in, project, system="beta", contains="PASSAGE 2") == ["beta in2"]
    assert listed(signed_in, project, status="dropped") == ["later new"]
    assert len(listed(signed_in, project, study=study.pk)) == 6
    assert listed(signed_in, project, contains="%") == []


@pytest.mark.parametrize("typed", ["é a ação (", "É A AÇÃO ("])
def test_searching_ignores_the_case_of_accented_letters(signed_in, project, add_items, typed):
    add_items(items_table(1).assign(question=["É a ação (1)?", "E a acao (1)?"]))
    assert listed(signed_in, project, contains=typed) == ["alpha in0"]


@pytest.mark.parametrize("order", ["lowest", "highest"])
def test_every_page_of_a_list_by_score_is_in_order(owner, project, add_items, order):
    add_items()
    table = items_table()[["input_id", "system"]].assign(mine=[3, 1, 2, 2, 5, 2, 9, 0, 2, 4])
    import_files(owner, project, [table], {"kind": "scores"})
    rows = list_items(project, ItemQuery(metric="mine", order=order))
    paged = [row for start in range(0, 15, 3) for row in rows[start : start + 3]]
    assert [value for _, value in paged] == sorted(table["mine"], reverse=order == "highest")
    assert len({item_id for item_id, _ in paged}) == 10


def test_the_list_is_sorted_by_a_score_and_leaves_out_what_has_none(signed_in, project, study):
    assert listed(signed_in, project, sort="metric:mine")[0] == "alpha in2 0.200"
    highest = listed(signed_in, project, sort="metric:mine", order="highest", system="beta")
    assert highest == ["beta in0 0.500", "beta in1 0.300"]


def test_the_list_is_sorted_by_the_ratings_that_count_now(signed_in, owner, project, study):
    filters = {"sort": f"{study.pk}:fluency", "order": "highest", "system": "alpha"}
    means = listed(signed_in, project, **filters)
    assert means == ["alpha in2 4.000", "alpha in1 3.500", "alpha in0 3.000"]
    exclusions.exclude_rater(owner, study.raters.get(number=2), reason="Always 5")
    assert listed(signed_in, project, **filters)[-1] == "alpha in0 1.000"


def test_later_pages_keep_the_filters(signed_in, project, add_items):
    add_items(items_table(60))
    address = f"/projects/{project.pk}/questions/"
    page = html.fromstring(signed_in.get(address, {"system": "beta"}).text)
    (query,) = page.xpath("//a[.='Next']/@href")
    assert "51 to 60 of 60" in signed_in.get(address + query).text


@pytest.mark.parametrize("filters", [{"sort": "metric:gone"}, {"study": "x"}, {"contains": "\0"}])
def test_a_stale_or_faulty_filter_is_explained(signed_in, project, filters):
    response = signed_in.get(f"/projects/{project.pk}/questions/", filters)
    assert (response.status_code, 'role="alert"' in response.text) == (400, True)


def test_an_inputs_page_holds_all_that_is_known(signed_in, owner, project, study):
    exclusions.exclude_rater(owner, study.raters.get(number=2), reason="Always 5")
    passage, alpha, beta = cards(signed_in, project, "in0")
    assert passage.startswith(PASSAGE[:-1])
    assert "Hidden reference 0?" in passage
    assert (
        "way 0 about passage 0? difficulty easy Scores mine 0.600 Study fluency 1.00 from 1 "
        in alpha
    )
    assert "difficulty hard" in beta
    assert "r2 On What is asked in way 1 about passage 0?" in beta
    assert "r2 : 5 (not counted: rater excluded)" in beta
    assert "way 0" not in beta


def test_imported_ratings_are_shown_and_sorted_alike(signed_in, owner, project, add_items, api):
    add_items()
    rows = [("in0", "alpha", "ana", 4), ("in0", "alpha", "rui", 3), ("in1", "alpha", "ana", 2)]
    table = pd.DataFrame(rows, columns=["input_id", "system", "rater", "wit"])
    study_id = import_files(owner, project, [table], {"kind": "ratings"}).study_id
    assert "wit 3.50 from 4, 3" in cards(signed_in, project, "in0")[1]
    sorted_by_wit = listed(signed_in, project, sort=f"{study_id}:wit")
    assert sorted_by_wit == ["alpha in1 2.000", "alpha in0 3.500"]
    lowest, _ = api("get", f"projects/{project.pk}/items/", study=study_id, criterion="wit")[
        "results"
    ]
    alpha, beta = api("get", f"inputs/{lowest['input']}/")["items"]
    assert (alpha["studies"][0]["means"], beta["studies"]) == ({"wit": 2}, [])
