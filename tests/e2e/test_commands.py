"""The platform through its commands, with no settings."""

import json
import re
import signal
import socket
import subprocess
import sys

import httpx
import pandas as pd
import pytest
from lxml import html

from harness.stack import Stack, wait_until
from tests.bot import items_table

SMALLEST = """\
name: Pilot
language: en
items: ../items.csv
criteria: [fluency, relevance, answerability, coherence, syntax]
ratings_per_item: 1
attention_checks: 0
"""


@pytest.fixture
def stack(tmp_path):
    items_table().to_csv(tmp_path / "items.csv", index=False)
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/pilot.yaml").write_text(SMALLEST)
    return Stack(tmp_path)


def submit_pages(address, most=100):
    """Fills in up to `most` pages over HTTP, and returns the address reached."""
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        response = client.get(address).raise_for_status()
        while most and (forms := html.fromstring(response.text, str(response.url)).forms):
            values = dict(forms[0].form_values()) | dict.fromkeys(
                forms[0].xpath(".//*[@type='radio']/@name"), "4"
            )
            response = client.post(forms[0].action or response.url, data=values).raise_for_status()
            most -= 1
        return str(response.url)


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_a_study_file_to_a_report_across_a_killed_server(stack):
    study = json.loads(stack.run("study", "launch", "studies/pilot.yaml", "--json"))
    link = stack.url + "/s/" + study["link"].partition("/s/")[2]
    with stack.serving() as server:
        assert "/sign-in/" in server.printed
        assert "is running on" in stack.run("serve", "--port", stack.port, status=1)
        reached = submit_pages(link, most=5)
        server.kill()
        wait_until(lambda: is_free(stack.port))
    with stack.serving(terminal=False) as server:
        assert "/sign-in/" not in server.printed
        assert reached.endswith("/4/")
        submit_pages(reached)
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0
        assert is_free(stack.port)

    stack.run("study", "exclude", study["id"], "r1", "--reason", "A trial")
    assert "rater excluded: 50" in stack.run("study", "export", study["id"], "--out", "data")
    stack.run("study", "exclude", study["id"], "r1", "--undo")
    assert "50 human ratings count" in stack.run("study", "export", study["id"], "--out", "data")
    stack.run("study", "report", study["id"], "--out", "one", "--format", "csv")
    files = ["data/ratings.csv", "--items", "data/items.csv", "--scores", "data/scores.csv"]
    stack.run("analyze", *files, "--out", "two", "--format", "csv")
    for name in ("systems.csv", "agreement.csv", "correlations.csv"):
        assert (stack.folder / "one" / name).read_text() == (
            stack.folder / "two" / name
        ).read_text()
    assert set(pd.read_csv(stack.folder / "one/systems.csv")["mean"]) == {4}


def test_a_project_is_filled_by_commands_with_no_server(stack):
    project = json.loads(stack.run("project", "create", "By hand", "--json"))["id"]
    assert "Imported 10 items" in stack.run("project", "import", project, "items", "items.csv")
    assert "Scored 10 items" in stack.run("project", "score", project, "--metrics", "chrf")
    (stack.folder / "study.yaml").write_text(
        f"name: 2027\nproject: {project}\nfeedback: no\ncriteria:\n"
        "  - {name: on_topic, definition: Is it on topic, labels: [No, Yes], low: 0}\n"
    )
    study = json.loads(stack.run("study", "launch", "study.yaml", "--json"))
    settings = json.loads(stack.run("study", "status", study["id"], "--json"))["settings"]
    assert (settings["name"], settings["feedback"]) == ("2027", False)
    assert settings["criteria"][0]["labels"] == ["No", "Yes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALLEST + "ratings_per_itme: 2\n", "ratings_per_itme"),
        (SMALLEST.replace("../items", "absent"), "absent.csv: cannot be opened"),
        (SMALLEST + "name: Again\n", "name is given twice"),
        (SMALLEST + "systems: gamma\n", "no system named gamma"),
    ],
)
def test_a_bad_study_file_is_explained_and_leaves_nothing(stack, text, message):
    (stack.folder / "studies/pilot.yaml").write_text(text)
    errors = stack.run("study", "launch", "studies/pilot.yaml", status=1)
    assert message in errors
    assert "Traceback" not in errors
    assert stack.run("project", "list", "--json").strip() == "[]"


def test_the_demo_gives_working_links_and_is_safe_to_run_twice(stack):
    stack.run("demo", "--stop", "--port", stack.port)
    with (
        stack.serving("demo", ready="Ctrl-C") as server,
        httpx.Client(follow_redirects=True) as web,
    ):
        sign_in, rater, report = re.findall(r"http://\S+", server.printed)
        assert web.get(sign_in).text.count("Demo: twelve short passages") == 1
        assert "Simulated ratings" in web.get(report).text
        assert "Simulated" in web.get(report + "report.html").text
        submit_pages(rater)
    assert [line.split("\t")[1:3] for line in stack.run("study", "list").splitlines()] == [
        ["closed", "simulated"],
        ["closed", "simulated"],
        ["open", "human"],
    ]


def test_the_web_process_and_the_help_load_no_heavy_library(stack):
    def loaded(code):
        script = f"import sys; {code}; print(*sys.modules)"
        return set(
            subprocess.check_output(
                [sys.executable, "-c", script], env=stack.environment, text=True
            ).split()
        )

    assert not {"torch", "transformers", "numba"} & loaded(
        "import qgeval.site.wsgi, qgeval.site.urls"
    )
    assert not {"django", "pandas", "pydantic"} & loaded("import qgeval.cli")
    assert not {"matplotlib.figure", "scipy.optimize"} & loaded("import qgeval.reports.analyze")
