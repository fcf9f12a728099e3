import pytest

from annotations.domain.items import scores
from annotations.models import Score
from tests.bot import items_table
from worker.tasks import _reference_systems, run_job


def test_a_large_projects_judge_cost_is_scaled_up_from_a_sample(
    owner, project, add_items, monkeypatch
):
    add_items(items_table(40))
    values = {"metrics": ["judge"], "judge": "google/flan-t5-small"}
    whole = scores.judge_cost(owner, project, values)
    monkeypatch.setattr(scores, "_ITEMS_COSTED", 12)
    sampled = scores.judge_cost(owner, project, values)
    assert sampled.requests == whole.requests == 80 * 5
    assert sampled.input_tokens == pytest.approx(whole.input_tokens, rel=0.01)


def test_uploaded_references_get_no_similarity_score(owner, project, add_items, monkeypatch):
    monkeypatch.setattr(scores, "ITEMS_PER_CHUNK", 2)
    # An earlier test's job may have had the same id.
    _reference_systems.cache_clear()
    items = items_table(4)
    copies = items["reference"].str.upper()
    add_items(items.assign(question=items["question"].mask(items["system"] == "beta", copies)))
    job = scores.start_scoring(owner, project, {"metrics": ["bleu4", "length"]})
    while run_job(job.pk):
        pass
    empty = Score.objects.filter(value=None)
    assert list(empty.values_list("item__system__name", "metric__name", "note")) == 4 * [
        ("beta", "bleu4", "these questions are the references")
    ]
    assert project.systems.get(name="beta").figures["corpus_bleu4"] is None
