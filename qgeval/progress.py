"""How long work tells its caller how far it has come."""

from collections.abc import Callable

# Called with the units of work that are done, and with their total.
Progress = Callable[[int, int], None]
