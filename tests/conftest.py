import os
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public reference data, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("QGEVAL_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public reference data is absent; see docs/contributing.md")
    return folder


@pytest.fixture(scope="session", autouse=True)
def model_cache(tmp_path_factory):
    """A cache folder whose converted models outlast the run, while its scores do not."""
    folder = tmp_path_factory.mktemp("cache")
    conversions = f"ctranslate2-{version('ctranslate2')}"
    kept = Path.home() / ".cache" / "qgeval-tests" / conversions
    kept.mkdir(parents=True, exist_ok=True)
    (folder / conversions).symlink_to(kept)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QGEVAL_CACHE", str(folder))
        yield folder


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="Fail a skipped test, unless its reason starts with 'unavailable:'.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith("unavailable:"):
            report.outcome, report.longrepr = "failed", f"Must not be skipped here: {reason}"
    return report
