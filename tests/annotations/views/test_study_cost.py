import pytest

from annotations.domain.rating.pay import planned_reward
from annotations.domain.studies import launch, lifecycle
from tests.annotations.panels.people import Researcher


@pytest.mark.parametrize(("panel", "with_fee"), [("link", 1), ("prolific", 1.333)])
def test_design_and_launch_show_what_the_raters_will_cost(
    signed_in, owner, project, add_items, api, panel, with_fee
):
    add_items()
    recruiting = {"panel": panel, "pay_per_hour": 9, "currency": "GBP"}
    draft = lifecycle.create_study(owner, project, {"name": "Draft", "recruiting": recruiting})
    me = Researcher(signed_in, f"/studies/{draft.pk}/design/")
    design, question = me.text, me.press("Launch").text
    stated = api("get", f"studies/{draft.pk}/")["cost"]["total_cents"]

    study = launch.launch_study(owner, draft)
    assert stated == round(study.workloads.count() * planned_reward(study) * with_fee) > 0
    assert f"{stated / 100:.2f} GBP" in design
    assert f"will cost about {stated / 100:.2f} GBP" in question
