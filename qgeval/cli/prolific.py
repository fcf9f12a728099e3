"""`qgeval prolific`. Whatever spends money or refuses pay asks first; no flag skips that."""

from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.options import given_options
from qgeval.cli.platform import answer, find_as_operator, json_option
from qgeval.cli.study import study_id

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from annotations.models import Study
    from annotations.models.prolific import Payment

names_argument = click.argument("names", metavar="[RATER]...", nargs=-1)
name_argument = click.argument("name", metavar="RATER")


@click.group()
def prolific() -> None:
    """Recruit and pay raters on Prolific."""


@prolific.command()
@study_id
@click.option("--remove", is_flag=True, help="Forget the token.")
def token(study_id: int, remove: bool) -> None:
    """Ask for an API token, check it, and keep it for this study's project."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific import tokens

    if remove:
        tokens.remove_token(user, study.project)
    else:
        tokens.set_token(user, study.project, click.prompt("Prolific token", hide_input=True))
    click.echo(f"The token of {study.project.name} is {'removed' if remove else 'saved'}.")


@prolific.command()
@study_id
@json_option
def status(study_id: int, as_json: bool) -> None:
    """Show the link, codes, figures and payments. This needs no token."""
    user, study = find_as_operator("Study", study_id)
    import yaml

    from annotations.panels.prolific.descriptions import describe_listing
    from annotations.panels.prolific.listings import listing_for

    data = describe_listing(listing_for(user, study))
    answer(data, yaml.safe_dump(data, sort_keys=False, allow_unicode=True).rstrip(), as_json)


@prolific.command()
@study_id
@json_option
def estimate(study_id: int, as_json: bool) -> None:
    """Show what all the study's places cost, with fees and VAT."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.drafts import estimate_cost

    data = estimate_cost(user, study)
    answer(data, data["summary"], as_json)


@prolific.command()
@study_id
@click.option("--title", help="What participants see.")
@click.option("--description", help="What participants read before they accept.")
@click.option("--project", help="The id of the project on Prolific.")
@click.option("--screen-language/--no-screen-language", default=None, help="Fluent speakers only.")
@click.option("--signed-entry/--no-signed-entry", default=None, help="Require a signed link.")
def options(study_id: int, **given: Any) -> None:
    """Change what the draft is made from."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.listings import set_options

    set_options(user, study, given_options(given))
    click.echo("The options are saved.")


@prolific.command()
@study_id
def draft(study_id: int) -> None:
    """Make or update the draft on Prolific. This spends nothing."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.drafts import write_draft

    write_draft(user, study)
    click.echo(f"The draft is on Prolific. Next: qgeval prolific publish {study_id}")


@prolific.command()
@study_id
@click.argument("prolific_id")
def link(study_id: int, prolific_id: str) -> None:
    """Follow a study that was made by hand on Prolific."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.listings import link_study

    link_study(user, study, prolific_id)
    click.echo("The studies are linked.")


@prolific.command()
@study_id
@json_option
def sync(study_id: int, as_json: bool) -> None:
    """Bring both sides up to date, and list the submissions."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.descriptions import describe_submission, listed_submissions
    from annotations.panels.prolific.listings import listing_for
    from annotations.panels.prolific.sync import sync_now

    sync_now(user, study)
    listing = listing_for(user, study)
    rows = [describe_submission(one) for one in listed_submissions(listing)]
    lines = ["{name}\t{status}\t{here}\t{advice}".format_map(row) for row in rows]
    answer(rows, "\n".join([f"On Prolific the study is {listing.status}.", *lines]), as_json)


@prolific.command("take-over")
@study_id
def take_over(study_id: int) -> None:
    """Let a restored or imported copy pause, stop and pay the study on Prolific."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific import sync

    click.confirm("Is the original no longer in use?", abort=True)
    sync.take_over(user, study)
    click.echo("This copy now runs the study on Prolific.")


def _plain_purchase(name: str, text: str) -> None:
    @prolific.command(name, help=text)
    @study_id
    def run(study_id: int) -> None:
        user, study = find_as_operator("Study", study_id)
        from annotations.panels.prolific.quotes import PLAIN_QUOTES

        _spend(user, study, PLAIN_QUOTES[name](user, study))


_plain_purchase("publish", "Publish the draft.")
_plain_purchase("add-places", "Buy the places that the study needs and Prolific lacks.")
_plain_purchase("top-up", "Pay approved raters what they lack of the planned pay per hour.")


@prolific.command()
@study_id
@names_argument
def approve(study_id: int, names: tuple[str, ...]) -> None:
    """Pay these raters; by default all who finished and gave no ground for rejection."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.quotes import quote_approval

    _spend(user, study, quote_approval(user, study, names))


@prolific.command()
@study_id
@names_argument
@click.option("--amount", required=True, help="For each, in pounds or dollars, such as 1.50.")
@click.option("--reason", required=True, help="Nobody gets two bonuses for one reason.")
def bonus(study_id: int, names: tuple[str, ...], amount: str, reason: str) -> None:
    """Pay these raters a bonus; by default all who are approved."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.quotes import quote_bonus

    values = {"amount": amount, "reason": reason, "submissions": names}
    _spend(user, study, quote_bonus(user, study, values))


@prolific.command()
@study_id
@click.argument("payment_id", metavar="PAYMENT", type=int)
@click.argument("finding", type=click.Choice(["paid", "unpaid"]))
def settle(study_id: int, payment_id: int, finding: str) -> None:
    """Record what Prolific's site shows of a bonus whose outcome is uncertain."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.payments import settle_bonus

    click.echo(settle_bonus(user, study, payment_id, paid=finding == "paid").note)


@prolific.command("ask-return")
@study_id
@name_argument
@click.option("--reason", required=True, help="The participant reads it.")
def ask_return(study_id: int, name: str, reason: str) -> None:
    """Ask a participant to return their submission."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific.review import ask_to_return

    ask_to_return(user, study, name, reason=reason)
    click.echo(f"{name} has been asked to return.")


@prolific.command()
@study_id
@name_argument
@click.option("--message", help="To the participant; by default it states the ground.")
def reject(study_id: int, name: str, message: str | None) -> None:
    """Refuse a participant's pay, if there is a valid ground."""
    user, study = find_as_operator("Study", study_id)
    from annotations.panels.prolific import review

    ground = review.rejection_ground(user, study, name)
    message = message or ground.message
    click.confirm(f"{name} {ground.finding}, and will read:\n{message}\nReject?", abort=True)
    review.reject(user, study, name, message=message, confirmed=True)
    click.echo(f"{name} is rejected. This does not exclude their ratings.")


def _spend(user: "User", study: "Study", payment: "Payment") -> None:
    from annotations.panels.prolific.descriptions import describe_quote
    from annotations.panels.prolific.payments import confirm_payment

    quote = describe_quote(payment)
    click.echo("\n".join([f"{quote['summary']}.", *quote["cautions"]]))
    click.confirm(f"Spend {quote['total']}, with fees and VAT?", abort=True)
    confirm_payment(user, study, payment.pk, total=payment.total)
    click.echo("Sent to Prolific.")
