"""The papers' recipes, as the manual prints them, on tiny models and a few passages."""

import json
import re
import shlex
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from annotations.domain.rating.launched import launched_study
from annotations.models import Study
from worker.runtime import hub

pytestmark = pytest.mark.slow

RECIPES = Path(__file__).parents[2] / "docs" / "reference" / "recipes"
BLOCK = re.compile(r"```(console|python)\n(.*?)```", re.DOTALL)
# A file that is written with cat, or a command.
STEP = re.compile(r"cat > (\S+) <<'EOF'\n(.*?\n)EOF\n|([^\n]+)\n", re.DOTALL)


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    from harness.stand_in_models import save_stand_in

    @cache
    def download(name):
        folder = tmp_path_factory.mktemp("model")
        save_stand_in(name, folder)
        return replace(hub.fetch(str(folder)), name=name)

    return download


@pytest.fixture
def follow(run, stand_in, public_data, tmp_path, monkeypatch):
    """Runs a recipe's blocks in one process, since starting one would import torch each time."""
    monkeypatch.setattr(hub, "_download", stand_in)
    monkeypatch.chdir(tmp_path)
    launched_study.cache_clear()
    for name in ("xquad.en.json", "xquad.ar.json"):
        Path(name).write_text(json.dumps(shortened(public_data / "squad-format" / name)))

    def run_step(file, text, command):
        if file:
            Path(file).write_text(text)
            return
        program, *arguments = shlex.split(command)
        assert program == "qgeval"
        if arguments[:2] == ["study", "report"]:
            # PostgreSQL's ids go on from earlier tests.
            arguments[2] = Study.objects.latest("pk").pk
        run(*arguments)

    def run_blocks(paper, count=None):
        page = (RECIPES / f"{paper}.md").read_text(encoding="utf-8")
        for kind, block in BLOCK.findall(page)[:count]:
            if kind == "python":
                exec(block, {})
                continue
            for step in STEP.findall(block.replace("\\\n", "")):
                run_step(*step)

    return run_blocks


def shortened(path):
    squad = json.loads(path.read_bytes())
    squad["data"] = squad["data"][:12]
    for article in squad["data"]:
        shortest = min(article["paragraphs"], key=lambda paragraph: len(paragraph["context"]))
        article["paragraphs"] = [shortest | {"qas": shortest["qas"][:3]}]
    return squad


def cells(file, column):
    table = pd.read_csv(file).dropna(subset="mean")
    return set(zip(table["system"], table[column], strict=True))


@pytest.mark.parametrize(
    ("paper", "blocks", "systems", "metrics"),
    [
        ("biswas", None, ["t5", "t5-rl"], ["bleu4", "bleu_a"]),
        ("lafkiar", None, ["bert"], ["bleu4", "rouge_l", "meteor"]),
        # The systems after its main table have their own tests, in tests/worker/training.
        ("galhoz", 2, ["base", "tokens", "qa-loss"], ["bleu4", "meteor", "bertscore", "qa_loss"]),
    ],
)
def test_a_recipe_reaches_its_table_of_metrics(follow, paper, blocks, systems, metrics):
    follow(paper, blocks)
    expected = {(system, metric) for system in systems for metric in metrics}
    assert expected <= cells("report/metric_systems.csv", "metric")


def test_sankars_recipe_reaches_its_table_of_ratings(follow):
    follow("sankar")
    systems, criteria = ["vanilla", "squad2", "squad1"], ["quality", "coherence"]
    expected = {(system, criterion) for system in systems for criterion in criteria}
    assert cells("report/systems.csv", "criterion") == expected
    assert "simulated" in Path("report/report.html").read_text(encoding="utf-8").lower()
    assert pd.read_csv("linked.csv")["entities"].notna().any()
