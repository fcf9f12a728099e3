"""The operator's settings, from the environment, and a study's own options."""

import os
from typing import Any, NamedTuple

from pydantic import Field, HttpUrl

from qgeval.specs.base import Spec, SpecError
from qgeval.specs.problems import PROLIFIC_ID_OR_NONE, STORABLE_TEXT

_PREFIX = "QGEVAL_PROLIFIC_"


class HourlyPay(NamedTuple):
    least: float
    recommended: float


class Environment(Spec):
    api_url: HttpUrl = HttpUrl("https://api.prolific.com/api/v1")
    keys_url: HttpUrl = HttpUrl("https://api.prolific.com/.well-known/study/jwks.json")
    # Pay per hour.
    minimum_usd: float = Field(default=8, ge=0, le=1000)
    minimum_gbp: float = Field(default=6, ge=0, le=1000)
    recommended_usd: float = Field(default=12, ge=0, le=1000)
    recommended_gbp: float = Field(default=9, ge=0, le=1000)

    @property
    def fair_pay(self) -> dict[str, HourlyPay]:
        """In each currency that Prolific pays in."""
        return {
            "USD": HourlyPay(self.minimum_usd, self.recommended_usd),
            "GBP": HourlyPay(self.minimum_gbp, self.recommended_gbp),
        }


class Options(Spec):
    title: str = Field(
        default="",
        max_length=200,
        pattern=STORABLE_TEXT,
        title="Title",
        description="Participants see it. Leave empty for the title of the raters' pages.",
    )
    description: str = Field(
        default="",
        max_length=5000,
        pattern=STORABLE_TEXT,
        title="Description",
        description="Leave empty for the first paragraph of the consent page.",
    )
    project: str = Field(
        default="",
        pattern=PROLIFIC_ID_OR_NONE,
        title="Project on Prolific",
        description="The id in its address. It decides which workspace pays. "
        "Leave empty for the account's default.",
    )
    screen_language: bool = Field(
        default=True, title="Admit only people who are fluent in the study's language"
    )
    signed_entry: bool = Field(
        default=False,
        title="Require signed entry",
        description="Only some workspaces have Prolific's secure external URL.",
    )


def environment() -> Environment:
    values: dict[str, Any] = {
        name: os.environ.get(_PREFIX + name.upper()) for name in Environment.model_fields
    }
    try:
        return Environment.parse({name: text for name, text in values.items() if text})
    except SpecError as error:
        problems = {_PREFIX + name.upper(): text for name, text in error.problems.items()}
        raise SpecError(problems) from None
