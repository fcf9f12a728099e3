"""The commands of `qgeval project` that correct or delete inputs, systems and trainings."""

from typing import Any

import click

from qgeval.cli.platform import find_as_operator
from qgeval.cli.user import project_argument
from qgeval.errors import QgevalError


@click.command()
@project_argument
@click.argument("input_id", metavar="INPUT_ID")
@click.option("--context", help="The passage. It changes for every input that shares it.")
@click.option("--answer")
@click.option("--reference", "references", multiple=True, help="Repeatable; replaces them all.")
@click.confirmation_option(prompt="Scores and questions made from the old text are lost. Go on?")
def correct_input(project_id: int, input_id: str, **options: Any) -> None:
    """Correct an input's passage, answer or references."""
    values = {name: value for name, value in options.items() if value not in (None, ())}
    if not values:
        raise click.UsageError("Give --context, --answer or --reference.")
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.items import inputs

    inputs.correct_input(user, _named(project.inputs, key=input_id), values)
    click.echo(f"The input {input_id} is saved.")


@click.command()
@project_argument
@click.argument("input_id", metavar="INPUT_ID")
@click.confirmation_option(prompt="Every question about it is lost, with its scores. Go on?")
def delete_input(project_id: int, input_id: str) -> None:
    """Delete an input, with every system's questions about it."""
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.items import inputs

    inputs.delete_input(user, _named(project.inputs, key=input_id))
    click.echo(f"The input {input_id} is deleted.")


@click.command()
@project_argument
@click.confirmation_option(prompt="All of the project's questions and scores are lost. Go on?")
def delete_all_inputs(project_id: int) -> None:
    """Delete all of a project's inputs, with their questions."""
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.items import inputs

    inputs.delete_all_inputs(user, project)
    click.echo("The inputs are deleted.")


@click.command()
@project_argument
@click.argument("name")
@click.argument("new_name")
def rename_system(project_id: int, name: str, new_name: str) -> None:
    """Rename a system. Reports that exist keep the old name."""
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.studies import system_renaming

    renamed = system_renaming.rename_system(user, _named(project.systems, name=name), name=new_name)
    click.echo(f"The system {name} is now {renamed.name}.")


@click.command()
@project_argument
@click.argument("name")
@click.confirmation_option(prompt="Its questions and their scores are lost. Go on?")
def delete_system(project_id: int, name: str) -> None:
    """Delete a system, with its questions."""
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.items import systems

    systems.delete_system(user, _named(project.systems, name=name))
    click.echo(f"The system {name} is deleted.")


@click.command()
@click.argument("training_id", metavar="TRAINING", type=int)
@click.confirmation_option(prompt="Its model and its systems are lost. Go on?")
def delete_training(training_id: int) -> None:
    """Delete a training, by the number in its page's address."""
    user, training = find_as_operator("Training", training_id, broker=False)
    from annotations.domain.training import deletion

    deletion.delete_training(user, training)
    click.echo(f"The training {training.name} is deleted.")


def _named(rows: Any, **condition: str) -> Any:
    row = rows.filter(**condition).first()
    if row is None:
        (name,) = condition.values()
        raise QgevalError(f"This project has no {rows.model._meta.verbose_name} {name}.")
    return row


COMMANDS = [
    correct_input,
    delete_input,
    delete_all_inputs,
    rename_system,
    delete_system,
    delete_training,
]
