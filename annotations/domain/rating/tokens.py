"""The secret in a rater's own address: their key, signed."""

from django.core import signing

_SALT = "qgeval.rater"


def token_of(key: str) -> str:
    return signing.Signer(salt=_SALT, sep=".").sign(key)


def key_of(token: str) -> str | None:
    try:
        return signing.Signer(salt=_SALT, sep=".").unsign(token)
    except signing.BadSignature:
        return None
