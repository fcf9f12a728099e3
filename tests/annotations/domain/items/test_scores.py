import pytest

from annotations.domain.items import scores
from tests.bot import items_table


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
