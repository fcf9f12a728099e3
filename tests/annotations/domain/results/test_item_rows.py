import csv

import pytest

from annotations.domain.results.item_rows import items_csv
from annotations.models import Item


@pytest.mark.parametrize(
    ("stored", "column"),
    [({"references": ["First?", "Last"]}, "reference_2"), ({"extra": {"topic": "Last"}}, "topic")],
)
def test_a_column_that_only_the_last_item_has_is_written(add_items, stored, column):
    add_items()
    Item.objects.filter(pk=Item.objects.latest("pk").pk).update(**stored)
    lines = b"".join(items_csv(Item.objects.all())).decode().splitlines()
    assert [row[column] for row in csv.DictReader(lines)] == [""] * 9 + ["Last"]
