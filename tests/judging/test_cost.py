import pytest

from qgeval.judging.cost import estimate_cost
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Input, Item

RECORD = Input("1", "word " * 800)
ITEMS = [Item(RECORD, "a", "Why?"), Item(RECORD, "b", "Why?"), Item(RECORD, "c", "")]


@pytest.fixture(autouse=True)
def _endpoint(monkeypatch):
    for key, value in {"URL": "http://127.0.0.1/v1", "MODEL": "m"}.items():
        monkeypatch.setenv(f"QGEVAL_ENDPOINT_LAB_{key}", value)


def cost(items=ITEMS, criteria=("fluency", "coherence"), **options):
    settings = ScoringSettings(metrics="judge", judge="endpoint:lab", criteria=criteria, **options)
    return estimate_cost(settings, iter(items))


def test_each_prompt_counts_once_at_the_operators_prices_and_thinking_comes_on_top(monkeypatch):
    assert cost().price is None
    for key, value in {"INPUT_PRICE": 1000, "OUTPUT_PRICE": 2000, "THINKING_TOKENS": 500}.items():
        monkeypatch.setenv(f"QGEVAL_ENDPOINT_LAB_{key}", str(value))
    found = cost()
    assert (found.requests, found.thinking_tokens) == (1, 500)
    assert str(found).startswith("up to 1 prompt, ")
    assert 1000 < found.input_tokens < 1300
    assert found.price == pytest.approx((found.input_tokens + 2 * found.output_tokens) / 1000)
    assert found.price_with_thinking == pytest.approx(found.price + 1)
    assert f"bring the cost to {found.price + 1:.2f}" in str(found)
    assert cost(judge_rationale=True).output_tokens > found.output_tokens


def test_pairs_count_in_both_orders_and_criteria_together_once():
    items = [Item(RECORD, system, f"Why {system}?") for system in "abc"]
    criteria = ("fluency", "syntax")
    assert cost(items, criteria, judge_pairs=True).requests == 12
    assert cost(items, criteria, judge_together=True).requests == 3
