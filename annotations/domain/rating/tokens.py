"""The secret in a rater's own address: their key, signed."""

from django.core import signing

# An annotator's token opens only a team's pages, and a rater's only the others.
RATER, ANNOTATOR = "qgeval.rater", "qgeval.annotator"


def token_of(key: str, salt: str = RATER) -> str:
    return signing.Signer(salt=salt, sep=".").sign(key)


def key_of(token: str, salt: str = RATER) -> str | None:
    try:
        return signing.Signer(salt=salt, sep=".").unsign(token)
    except signing.BadSignature:
        return None
