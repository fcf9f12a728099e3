import pytest

from qgeval.power.candidate import STUDIES


@pytest.fixture
def few_studies(monkeypatch):
    """For tests of what a plan says, not of how exact it is."""
    for goal, count in {"ranking": 60, "best": 20, "correlations": 20}.items():
        monkeypatch.setitem(STUDIES, goal, count)
