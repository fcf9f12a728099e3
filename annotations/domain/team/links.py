"""An annotator's personal link, which leads to their work from any device."""

from django.contrib.auth.models import User

from annotations.domain.accounts.access import require
from annotations.domain.accounts.users import link_to
from annotations.domain.rating.tokens import ANNOTATOR, token_of
from annotations.models import Study


def personal_links(user: User, study: Study) -> dict[str, str]:
    """By name."""
    require(user, study.project)
    rows = study.raters.order_by("number").values_list("panel_id", "key")
    return {name: link_to("annotator", token_of(key, ANNOTATOR)) for name, key in rows}
