import click
import pytest
from click.testing import CliRunner

from qgeval.cli.options import reading_options


@click.command()
@reading_options
def show(columns, **_):
    click.echo(columns)


def test_pairs_become_a_mapping():
    result = CliRunner().invoke(show, ["--column", "system=a=b", "--column", "status="])
    assert result.output == "{'system': 'a=b', 'status': ''}\n"
    assert CliRunner().invoke(show, []).output == "{}\n"


@pytest.mark.parametrize("pairs", [["system"], ["=a"], ["system=a", "system=b"]])
def test_a_malformed_or_contradictory_pair_is_a_usage_error(pairs):
    assert CliRunner().invoke(show, [f"--column={pair}" for pair in pairs]).exit_code == 2
