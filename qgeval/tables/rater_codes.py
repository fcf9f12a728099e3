"""Codes in place of the e-mail addresses that name raters.

A code is made from the rater's own responses and never from the address, so a list of addresses
does not reveal who is who. It needs no secret, so the same files give the same report anywhere.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count

import pandas as pd

from qgeval.tables.names import ADDRESS, has_address

_OF_THE_FILE = ["file", "row", "rater"]


@dataclass(frozen=True)
class RaterCodes:
    by_address: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, tables: Iterable[pd.DataFrame], earlier: Mapping[str, str] | None) -> "RaterCodes":
        """For the raters of these responses. An address keeps its `earlier` code."""
        earlier, codes = earlier or {}, {}
        tables = list(tables)
        names = {name for table in tables for name in table["rater"].unique()}
        if addresses := set(filter(has_address, names)):
            work = pd.concat(_digests(table[table["rater"].isin(addresses)]) for table in tables)
            taken = names | set(earlier.values())
            for address, digest in work.groupby(level=0).sum().items():
                code = earlier.get(str(address)) or _free_code(digest, taken)
                codes[str(address)] = code
                taken.add(code)
        return cls(codes)

    @property
    def addresses(self) -> dict[str, str]:
        """By code. They are for the researcher alone, and go into no file of a report."""
        return {code: address for address, code in self.by_address.items()}

    def code(self, name: str) -> str:
        """Any other name stays as it is."""
        return self.by_address.get(_plain(name), name)

    def in_columns(self, table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
        if not self.by_address:
            return table
        return table.assign(**{name: self._coded(table[name]) for name in columns})

    def _coded(self, names: "pd.Series[str]") -> "pd.Series[str]":
        return names.map({name: self.code(name) for name in names.unique()}).astype("str")


def without_addresses(text: str) -> str:
    """For a text that quotes the names of files, sheets or columns, which may be people's."""
    return ADDRESS.sub("[e-mail address]", text)


def with_plain_addresses(rows: pd.DataFrame) -> pd.DataFrame:
    """An address is the same in capitals."""
    plain = {name: _plain(name) for name in rows["rater"].unique()}
    if all(name == spelling for name, spelling in plain.items()):
        return rows
    return rows.assign(rater=rows["rater"].map(plain))


def _plain(name: str) -> str:
    return name.lower() if has_address(name) else name


def _digests(responses: pd.DataFrame) -> "pd.Series[int]":
    """Of each response, by its rater. Their sum does not depend on the order of the rows."""
    digests = pd.util.hash_pandas_object(responses.drop(columns=_OF_THE_FILE), index=False)
    return digests.set_axis(responses["rater"])


def _free_code(digest: int, taken: set[str]) -> str:
    """Two raters may have given just the same responses."""
    codes = (f"rater-{sha256(f'{digest} {n}'.encode()).hexdigest()[:6]}" for n in count())
    return next(code for code in codes if code not in taken)
