import pytest
from click.testing import CliRunner

from qgeval.cli import main


@pytest.fixture
def run(db, monkeypatch):
    monkeypatch.setattr("qgeval.site.startup.prepare", lambda **_: None)

    def command(*arguments, code=0, typed=""):
        result = CliRunner().invoke(main, list(map(str, arguments)), typed)
        assert result.exit_code == code, result.output
        return result.output.strip()

    return command
