"""Limits on guessing passwords and on sending mail, kept in the database for all web processes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, ip_network

from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotations.models.projects import Allowance
from qgeval.errors import QgevalError

WINDOW = timedelta(minutes=15)

# How many tries are allowed within the window, for each thing that they are counted by.
Limits = Mapping[tuple[object, ...], int]


@dataclass(frozen=True)
class Visitor:
    address: str
    # Set for a browser in which the account in question has been signed in before.
    browser: str = ""

    @property
    def network(self) -> str:
        """One household holds a whole /64 of IPv6 addresses."""
        try:
            address = IPv6Address(self.address)
        except ValueError:
            return self.address
        return str(address.ipv4_mapped or ip_network((address, 64), strict=False))


def spend(limits: Limits) -> None:
    """Count one try against each limit. A refused try counts against none, so waiting helps."""
    forget_expired()
    spent: list[str] = []
    for subject, limit in limits.items():
        key = _key(subject)
        fresh = Allowance(key=key, ends_at=timezone.now() + WINDOW)
        Allowance.objects.bulk_create([fresh], ignore_conflicts=True)
        if not Allowance.objects.filter(key=key, used__lt=limit).update(used=F("used") + 1):
            _give_back(spent)
            raise QgevalError(f"Too many attempts. Try again in {WINDOW.seconds // 60} minutes.")
        spent.append(key)


@contextmanager
def counting_failures(limits: Limits) -> Iterator[None]:
    """The try is counted before it is made, so that parallel tries cannot pass a limit."""
    spend(limits)
    yield
    _give_back([_key(subject) for subject in limits])


def forget_expired() -> None:
    Allowance.objects.filter(ends_at__lte=timezone.now()).delete()


def _give_back(keys: list[str]) -> None:
    for key in keys:
        Allowance.objects.filter(key=key, used__gt=0).update(used=F("used") - 1)


def _key(subject: tuple[object, ...]) -> str:
    return salted_hmac("qgeval.throttle", repr(subject), algorithm="sha256").hexdigest()
