"""Who the coded raters of imported studies are. Only editors may know."""

from django.contrib.auth.models import User

from annotations.domain.accounts.access import has_role
from annotations.models import Project, Report, Role, Study

# The key of a study's settings that holds the addresses, by code.
ADDRESSES = "rater_addresses"


def addresses_in(study: Study) -> dict[str, str]:
    return dict(sorted(study.settings.get(ADDRESSES, {}).items(), key=lambda pair: pair[1]))


def addresses_for(user: User, study: Study) -> dict[str, str]:
    addresses = addresses_in(study)
    return addresses if addresses and has_role(user, study.project, Role.EDITOR) else {}


def holds_addresses(report: Report) -> bool:
    """Whether its files were written by a release that gave raters no codes."""
    is_of_earlier_release = bool(report.files) and report.raters_read is None
    return is_of_earlier_release and bool(addresses_in(report.study))


def codes_in(project: Project) -> dict[str, str]:
    """By address, so that a person has one code in all of a project's uploads."""
    studies = project.studies.filter(settings__has_key=ADDRESSES)
    return {address: code for study in studies for code, address in addresses_in(study).items()}
