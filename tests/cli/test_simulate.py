import pytest
import yaml

from annotations.domain.rating.launched import launched_study
from annotations.models import Study
from tests.bot import items_table


@pytest.fixture
def simulate(run, tmp_path):
    launched_study.cache_clear()
    items_table(3).to_csv(tmp_path / "items.csv", index=False)

    def launch(code=0, **design):
        file = tmp_path / "study.yaml"
        file.write_text(yaml.safe_dump({"name": "S", "items": "items.csv"} | design))
        return run("study", "launch", file, "--simulate", code=code)

    return launch


@pytest.mark.parametrize(
    "design",
    [{"questionnaire": [{"question": "Age"}]}, {"task": "pairwise"}, {"protocol": "cascade"}],
)
def test_simulated_raters_finish_a_study_that_is_marked_as_simulated(simulate, design):
    assert "simulated" in simulate(**design)
    study = Study.objects.get()
    assert (study.state, study.source) == ("closed", "simulated")
    assert study.raters.exclude(finished_at=None).count() == study.workloads.count()


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"criteria": [{"name": "why", "kind": "text", "definition": "Why?"}]}, "answer why"),
        ({"recruiting": {"first_places": 1}}, "not recruited"),
    ],
)
def test_what_cannot_be_simulated_leaves_no_study(simulate, design, message):
    assert message in simulate(code=1, **design)
    assert not Study.objects.exists()
