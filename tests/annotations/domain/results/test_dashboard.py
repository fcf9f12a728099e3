from annotations.domain.rating import exclusions
from annotations.domain.results import dashboard
from tests.bot import Bot, items_table


def agreement_by_rater(study):
    rows = dashboard.describe_raters(study, list(dashboard.raters_of(study)))
    return {row["pseudonym"]: row["agreement"] for row in rows}


def test_raters_are_compared_only_with_those_who_count(launched, owner):
    study = launched(items_table(1), criteria=["fluency"], ratings_per_item=4)
    for value in (4, 4, 1):
        Bot(study).start().finish(value)
    Bot(study).start().rate(1)
    assert agreement_by_rater(study) == {"r1": 0.5, "r2": 0.5, "r3": 0, "r4": 1 / 3}

    exclusions.exclude_rater(owner, study.raters.get(number=3), reason="Careless")
    assert agreement_by_rater(study) == {"r1": 1, "r2": 1, "r3": 0, "r4": 0}
    (alone,) = dashboard.describe_raters(study, [study.raters.get(number=1)])
    assert alone["agreement"] == 1


def test_the_means_leave_out_raters_who_have_not_finished(launched):
    study = launched(items_table(1), criteria=["fluency"])
    Bot(study).start().finish(5)
    Bot(study).start().rate(1)
    (row,) = dashboard.agreement_so_far(study)
    assert (row["mean"], row["questions"]) == (5, 0)


def test_remarks_name_their_items_and_include_closing_feedback(launched, api, signed_in):
    study = launched(items_table(1).assign(question="The same?"), criteria=["fluency"])
    Bot(study).start().rate(_broken="on").submit(feedback="Too short")
    feedback, broken = api("get", f"studies/{study.pk}/remarks/")["results"]
    assert (feedback["about"], feedback["comment"]) == ("study", "Too short")
    named = [(item["input_id"], item["system"]) for item in broken["items"]]
    assert (broken["broken"], named) == (True, [("in0", "alpha"), ("in0", "beta")])
    page = signed_in.get(f"/studies/{study.pk}/remarks/").text
    assert "Too short" in page
    assert "system <bdi>beta</bdi>" in page
