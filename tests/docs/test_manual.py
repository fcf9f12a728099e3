"""The manual's links lead somewhere, and the guides' examples run as they are printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
# A `console` block needs a model, a server or the reader's own files, so it is not run.
INTERPRETERS = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links_of(page):
    for block in tokens_of(page):
        for token in block.children or []:
            target = token.attrGet("href") or token.attrGet("src")
            if target and "://" not in target:
                yield target


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)$", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples_of(page):
    return [t for t in tokens_of(page) if t.type == "fence" and t.info in INTERPRETERS]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs" / "README.md"
    listed = {(contents.parent / link).resolve() for link in links_of(contents)}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {contents}


def test_the_guides_stay_short():
    assert sum(len(guide.read_text().split()) for guide in GUIDES) < 12_000


@pytest.mark.slow
@pytest.mark.parametrize("guide", [guide for guide in GUIDES if examples_of(guide)], ids=name_of)
def test_a_guides_examples_run(guide, tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "QGEVAL_HOME": str(tmp_path / "home"),
    }
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    for example in examples_of(guide):
        command = [*INTERPRETERS[example.info], example.content]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{example.content}\n{done.stderr}"
