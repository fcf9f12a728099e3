"""A file for each rater, whose numbers may or may not stand for the same inputs."""

from collections import Counter

import pytest

from qgeval.specs.rating_columns import RatingColumns
from qgeval.tables.ratings import read_ratings
from qgeval.tables.ratings.reader import read_rating_files
from qgeval.tables.source import TableError

TEXTS = {"question": "Why {topic} in {system}?", "context": "On {topic}.", "passage_id": "{topic}"}
TEXTS["Asked"] = TEXTS["question"]


@pytest.fixture
def files(upload):
    def make(number, text, **topics_by_rater):
        made = []
        for rater, topics in topics_by_rater.items():
            rows = [f"{number},system,{text},fluency"]
            for at, topic in enumerate(topics, 1):
                for value, system in enumerate(("t5", "bart"), 3):
                    cell = TEXTS.get(text, "").format(topic=topic, system=system)
                    rows.append(f"{at},{system},{cell},{value}")
            made.append(upload("\n".join(rows), f"{rater}.csv"))
        return made

    return make


def ratings_by_input(sources, **settings):
    return sorted(read_ratings(sources, **settings).groupby("input_id").size())


@pytest.mark.parametrize("number", ["Nº", "Item"])
@pytest.mark.parametrize("text", ["question", "context", "passage_id"])
def test_the_texts_tell_inputs_apart_where_each_rater_counts_from_one(files, number, text):
    assert ratings_by_input(files(number, text, ana="abc", rui="xyz")) == [2] * 6
    assert ratings_by_input(files(number, text, ana="abc", rui="ayz")) == [2, 2, 2, 2, 4]
    assert ratings_by_input(files(number, text, ana="abc", rui="cab")) == [4] * 3
    shared = read_ratings(files(number, text, ana="abc", rui="abc"))
    assert set(shared["input_id"]) == {"1", "2", "3"}


def test_an_id_that_stands_for_different_passages_is_refused(files):
    sources = files("id", "context", ana="abc", rui="ayz")
    with pytest.raises(TableError, match='row 4: another rater has the same id, "2"'):
        read_ratings(sources)
    assert ratings_by_input(sources, columns={"input_id": ""}) == [2, 2, 2, 2, 4]


def test_an_unknown_column_of_differing_questions_is_asked_about(files):
    sources = files("Nº", "Asked", ana="abc", rui="xyz")
    with pytest.raises(TableError, match="question=Asked"):
        read_ratings(sources)
    assert ratings_by_input(sources, columns={"question": "Asked"}) == [2] * 6


def test_a_slip_in_one_question_changes_no_id(upload):
    text = "id,system,question,fluency\n1,t5,Why?,3\n1,bart,How?,4\n"
    sources = [upload(text, "ana.csv"), upload(text.replace("Why", "Wyh"), "rui.csv")]
    assert ratings_by_input(sources) == [4]


@pytest.mark.parametrize(("text", "unchecked"), [("comment", "Nº"), ("question", "")])
def test_numbers_that_no_text_bears_out_are_shared_and_said_to_be(files, text, unchecked):
    sources = files("Nº", text, ana="abc", rui="abc")
    found = read_rating_files(sources, {}, RatingColumns(), Counter())
    assert (found.ratings["input_id"].nunique(), found.unchecked_ids) == (3, unchecked)


@pytest.mark.parametrize("number", ["id", "Nº"])
def test_files_of_one_name_that_rate_the_same_items_are_refused(files, number):
    sources = [*files(number, "question", ratings="abc"), *files(number, "question", ratings="ab")]
    with pytest.raises(TableError, match="name each after its rater"):
        read_ratings(sources)
