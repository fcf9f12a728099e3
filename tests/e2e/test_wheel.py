"""The wheel, outside the checkout, in an environment that has only what it says it needs."""

import re
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import Distribution, distribution
from pathlib import Path

import httpx
from packaging.requirements import Requirement

from harness.stack import Stack, wait_until
from qgeval.site.ports import answers
from tests.bot import items_table
from tests.e2e.test_commands import submit_pages


def link_requirements(package, extras, site, linked):
    """Links them from this environment, which is quicker than downloading them again."""
    for need in map(Requirement, package.requires or ()):
        applies = not need.marker or any(need.marker.evaluate({"extra": e}) for e in ("", *extras))
        if applies and (key := (need.name, *sorted(need.extras))) not in linked:
            linked.add(key)
            found = distribution(need.name)
            assert need.specifier.contains(found.version, prereleases=True), need
            for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(found.locate_file(name))
            link_requirements(found, need.extras, site, linked)


def test_the_wheel_hosts_and_analyses_a_study_and_says_what_models_need(tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "venv"}))
    pip = [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--wheel-dir", tmp_path, Path(__file__).parents[2]]
    subprocess.run([*pip, *build], check=True)
    install = ["install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")]
    subprocess.run([*pip, *install], check=True)
    link_requirements(Distribution.at(next(site.glob("qgeval-*"))), (), site, set())

    stack = Stack(tmp_path, PYTHONPATH="", QGEVAL_WEB_WORKERS="1")
    stack.python = tmp_path / "venv/bin/python"
    study = stack.launch(items_table(), language="ar", ratings_per_item=1)
    link = f"{stack.url}/s/{study['link'].partition('/s/')[2]}"
    with stack.popen("web", "--port", stack.port) as web:
        try:
            wait_until(lambda: answers("127.0.0.1", stack.port))
            page = httpx.get(link, timeout=60).text
            assert re.search(r'dir="rtl"(?s:.*)[ا-ي]', page)
            page += httpx.get(f"{stack.url}/sign-in/", timeout=60).text
            files = re.findall(r'"(/static/.+?)"', page)
            assert {httpx.get(stack.url + file).status_code for file in files} == {200}
            submit_pages(link)
        finally:
            web.terminate()
    # The raters read Arabic, but the items are in English.
    stack.run("project", "set-language", 1, "en")
    stack.run("project", "score", 1, "--metrics", "chrf")
    stack.run("study", "report", 1, "--out", "report", "--format", "pdf", "--resamples", 200)
    assert (tmp_path / "report/report.pdf").read_bytes().startswith(b"%PDF")
    items_table(systems=["one"]).to_csv(tmp_path / "inputs.csv", index=False)
    generate = ("generate", "inputs.csv", "--model", "google/flan-t5-small", "--out", "new.csv")
    assert '".[models]"' in stack.run(*generate, status=1)
