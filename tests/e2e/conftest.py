import os
import shutil
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from harness.stack import Stack, fresh_database

# The first has no windows or toolbars to start, which saves a quarter of the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("QGEVAL_TEST_BROWSER", BROWSERS[0]), *BROWSERS)
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def pages_stack(tmp_path_factory, browser):
    """Only the web server."""
    running = Stack(tmp_path_factory.mktemp("stack"))
    with running.serving_pages():
        yield running


@pytest.fixture(scope="module")
def served_stack(tmp_path_factory, browser):
    """The whole platform, with the link that it printed as `sign_in`."""
    running = Stack(tmp_path_factory.mktemp("stack"))
    with running.serving() as server:
        running.sign_in = server.printed.split("Sign in: ")[1].strip()
        yield running


@pytest.fixture
def new_page(browser):
    """Opens an address in a browser profile of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(address, width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def check_page():
    """No accessibility violation, and nothing wider than the window."""

    def check(page):
        found = Axe().run(page, options={"iframes": False}).response["violations"]
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return check


@pytest.fixture
def full_stack(tmp_path):
    database, broker = (
        os.environ.get(f"QGEVAL_TEST_{name}_URL") for name in ("DATABASE", "BROKER")
    )
    if not (database and broker):
        pytest.skip("QGEVAL_TEST_DATABASE_URL and QGEVAL_TEST_BROKER_URL are not set")
    # Stacks that run side by side must not take each other's messages.
    worker_number = os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")
    if worker_number:
        broker = urlsplit(broker)._replace(path=f"/{worker_number}").geturl()
    with fresh_database(database) as url:
        yield Stack(tmp_path, DATABASE_URL=url, CELERY_BROKER_URL=broker)
