import pytest

from annotations.domain.database import listed
from annotations.models import Item


@pytest.mark.usefixtures("large_ids")
@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("alone", [False, True])
def test_listed_ids_select_and_exclude_exactly_their_rows(add_items, count, alone):
    add_items()
    ids = list(Item.objects.order_by("pk").values_list("pk", flat=True))
    # More than a query may have parameters.
    absent = range(70_000 * (count > 1))
    rows, chosen = Item.objects.order_by("pk"), listed([*ids[:count], *absent], alone=alone)
    assert [row.pk for row in rows.filter(pk__in=chosen)] == ids[:count]
    assert [row.pk for row in rows.exclude(pk__in=chosen)] == ids[count:]
