import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from qgeval.tables.conversion import csv_to_xlsx
from qgeval.tables.writing import write_csv


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    table = tmp_path_factory.mktemp("tables") / "table.csv"

    def convert(row):
        write_csv([row], table)
        csv_to_xlsx(table, table.with_suffix(".xlsx"))
        workbook = CalamineWorkbook.from_path(table.with_suffix(".xlsx"))
        return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()[1]

    return convert


@pytest.mark.parametrize(
    "text", ["007", "1e5", "inf", "nan", "1.50", "=1+1", "٣", "1" * 17, "ação"]
)
def test_text_stays_text(converted, text):
    assert converted({"topic": text}) == [text]


@settings(max_examples=20, deadline=None)
@given(st.integers(-(10**9), 10**9) | st.floats(-1e6, 1e6))
def test_figures_become_numbers_but_ids_do_not(converted, number):
    row = converted({"input_id": number, "value": number})
    assert row == [str(number), pytest.approx(number)]
