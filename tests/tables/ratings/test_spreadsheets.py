"""One study, laid out as people lay out their own spreadsheets."""

import re
import shlex
from collections import Counter
from itertools import product

import numpy as np
import pytest

from qgeval.tables.columns import RATINGS
from qgeval.tables.mapping import column_mapping
from qgeval.tables.preview import preview
from qgeval.tables.ratings import read_ratings
from qgeval.tables.scores import read_scores
from qgeval.tables.source import TableError

INPUTS, SYSTEMS, RATERS = range(1, 13), ("T5", "BART"), ("Ann", "Raj")
CRITERIA = ("Fluency", "Answer clarity")
KEYS = list(product(INPUTS, SYSTEMS, RATERS, CRITERIA))
VALUES = dict(zip(KEYS, np.random.default_rng(0).integers(1, 6, len(KEYS)).tolist(), strict=True))
EXPECTED = sorted((str(n), s, r, c.lower(), value) for (n, s, r, c), value in VALUES.items())


def found(sources, *pairs, **settings):
    ratings = read_ratings(sources, columns=column_mapping(pairs), **settings)
    ratings["criterion"] = ratings["criterion"].str.lower().str.replace("_", " ")
    columns = ["input_id", "system", "rater", "criterion", "value"]
    return sorted(ratings[columns].itertuples(index=False, name=None))


def pasted(sources, *pairs):
    """The first option that the refusal recommends in full."""
    with pytest.raises(TableError) as caught:
        found(sources, *pairs)
    option = re.search(r'--column ("[^"]+"|\w+=sheet)', caught.value.hint)[1]
    return shlex.split(option)[0]


def as_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def raters_rows(rater):
    cells = list(product(SYSTEMS, CRITERIA))
    return [[n, *(VALUES[n, s, rater, c] for s, c in cells)] for n in INPUTS]


def systems_rows(system):
    rows = product(INPUTS, RATERS)
    return [[n, r, *(VALUES[n, system, r, c] for c in CRITERIA)] for n, r in rows]


@pytest.mark.parametrize(
    "header",
    [
        [["Item", "T5", "", "BART"], ["", *CRITERIA * 2]],
        [["Item", "T5", "", "BART"], ["Item", *CRITERIA * 2]],
        [["", "T5", "T5", "BART", "BART"], ["Item", *CRITERIA * 2]],
        [["Round 2"], [], ["Nº", "T5", "", "BART", "", "Notes"], ["", *CRITERIA * 2]],
        [["رقم", "T5", "", "BART"], ["", *CRITERIA * 2, "Notes"]],
        [["Item no", *(f"{s} {c}" for s, c in product(SYSTEMS, CRITERIA))]],
        [["Q#", *(f"{c} ({s})" for s, c in product(SYSTEMS, CRITERIA))]],
    ],
)
def test_a_sheet_for_each_rater_with_systems_in_its_header_needs_no_option(workbook, header):
    sheets = {"Instructions": [["Score", "Meaning"], [1, "Bad"]], "Read me": [["Rate from 1 to 5"]]}
    sheets |= {rater: [*header, *raters_rows(rater), ["Mean", 3.1, 3, 3, 3]] for rater in RATERS}
    sheets["Results"] = [["System", "Fluency"], ["T5", 3.1], ["BART", 3.3]]
    assert found([workbook(sheets)]) == EXPECTED


@pytest.mark.parametrize("row", [2, 3])
def test_either_row_of_a_header_may_be_given(workbook, row):
    header = [["Round 2"], ["Item", "T5", "", "BART"], ["", *CRITERIA * 2]]
    sheets = {rater: [*header, *raters_rows(rater)] for rater in RATERS}
    assert found([workbook({"Help": [["Rate"]], **sheets})], header_row=row) == EXPECTED


def test_a_heading_above_the_criteria_is_no_part_of_their_names(upload):
    rows = [["id", "system", "Ratings", ""], ["", "", *CRITERIA], [1, "T5", 4, 2]]
    assert [row[3:] for row in found([upload(as_csv(rows))])] == [
        ("answer clarity", 2),
        ("fluency", 4),
    ]


def test_a_systems_question_and_remark_may_stand_under_its_name(upload):
    names = ["Question", "Fluency", "Comments"]
    rows = [
        ["Item", "T5", "", "", "BART", "", ""],
        ["", *names * 2],
        [1, "A?", 4, "", "B?", 2, "x"],
    ]
    assert found([upload(as_csv(rows))]) == [
        ("1", "BART", "file", "fluency", 2),
        ("1", "T5", "file", "fluency", 4),
    ]


def test_names_that_may_be_raters_or_systems_are_asked_about(upload):
    rows = [["Item", "Alpha", "", "Beta", ""], ["", *CRITERIA * 2], *raters_rows("Ann")]
    sources = [upload(as_csv(rows))]
    assert {row[1] for row in found(sources, pasted(sources))} == {"Alpha", "Beta"}


@pytest.mark.parametrize("shape", ["q{n} {s} [Fluency]", "item{n}_{s}_fluency", "q{n} {s}"])
def test_headers_that_also_name_inputs_are_not_taken_for_systems(upload, shape):
    header = [shape.format(n=n, s=s) for n, s in product((1, 2), SYSTEMS)]
    with pytest.raises(TableError, match='no "system" column'):
        found([upload(as_csv([["id", *header], [1, 4, 3, 2, 1]]))])


def test_a_column_for_each_system_needs_no_option(upload):
    ratings = found([upload("Item,T5,BART,Mean\n1,4,2,3\n")])
    assert [(row[1], row[4]) for row in ratings] == [("BART", 2), ("T5", 4)]


def test_scores_may_name_systems_in_their_header_or_their_sheets(upload, workbook):
    sheets = {"t5": [["id", "bleu"], [1, 0.1]], "gpt": [["id", "bleu"], [1, 0.3]]}
    for source in (
        upload("id,t5,,gpt,\n,bleu,ter,bleu,ter\n1,0.1,0.2,0.3,0.4\n"),
        workbook(sheets),
    ):
        assert read_scores(source).set_index("system")["bleu"].to_dict() == {"t5": 0.1, "gpt": 0.3}


@pytest.mark.parametrize("number", ["Nº", "N.º", "Q#", "#", "No.", "Número", "رقم السؤال"])
def test_a_sheet_for_each_system_needs_no_option(workbook, number):
    sheets = {one: [[number, "Avaliador", *CRITERIA], *systems_rows(one)] for one in SYSTEMS}
    assert found([workbook({"Textos": [[number, "Texto"], [1, "Era"]], **sheets})]) == EXPECTED


def test_a_workbook_for_each_rater_may_have_a_sheet_for_each_system(workbook, tmp_path):
    for rater in RATERS:
        sheets = {
            system: [["id", *CRITERIA], *([n, *own] for n, r, *own in rows if r == rater)]
            for system, rows in zip(SYSTEMS, map(systems_rows, SYSTEMS), strict=True)
        }
        (tmp_path / f"{rater}.xlsx").write_bytes(workbook(sheets).file.getvalue())
    assert found(sorted(tmp_path.iterdir())) == EXPECTED


def test_sheets_that_may_be_raters_or_systems_are_asked_about(workbook):
    book = workbook({title: [["id", "fluency"], [1, 4]] for title in ("Alpha", "Beta")})
    as_systems = found([book], pasted([book]))
    assert [row[1:3] for row in as_systems] == [("Alpha", "book"), ("Beta", "book")]
    as_raters = found([book], "rater=sheet", "system=")
    assert [row[1:3] for row in as_raters] == [("book", "Alpha"), ("book", "Beta")]
    [first, _] = preview(book, RATINGS, {"columns": {"system": "sheet"}})
    assert (first.columns[-1].read_as, first.columns[-1].cells) == ("system", ["Alpha"])


def test_a_sheet_that_is_named_after_its_rater_is_no_system(workbook):
    book = workbook({rater: [["id", "rater", "fluency"], [1, rater, 4]] for rater in RATERS})
    with pytest.raises(TableError, match="rater=sheet"):
        found([book])
    assert [row[1:3] for row in found([book], "rater=sheet", "system=")] == [
        ("book", rater) for rater in RATERS
    ]


def test_a_sheet_for_each_criterion(workbook):
    def rows(criterion):
        keys = product(INPUTS, SYSTEMS)
        return [[n, s, *(VALUES[n, s, r, criterion] for r in RATERS)] for n, s in keys]

    book = workbook({one: [["id", "system", *RATERS], *rows(one)] for one in CRITERIA})
    assert found([book], "criterion=sheet", "value={rater}") == EXPECTED


@pytest.mark.parametrize("second", [[(1, "Two"), (2, "One")], [(3, "One"), (4, "Two")]])
def test_numbers_that_are_shuffled_or_run_on_leave_the_pairing_to_the_passages(workbook, second):
    header = ["Nº", "Texto", "Avaliador", "Fluência"]
    sheets = {
        system: [header, *([n, text, "Rui", len(system)] for n, text in rows)]
        for system, rows in {"T5": [(1, "One"), (2, "Two")], "BART": second}.items()
    }
    ratings = read_ratings([workbook(sheets)])
    assert ratings.groupby("input_id")["passage_id"].agg(["size", "nunique"]).values.tolist() == [
        [2, 1],
        [2, 1],
    ]
    assert set(ratings["criterion"]) == {"fluência"}


def raters_in_columns(first, shape):
    cells = list(product(CRITERIA, RATERS))
    header = [first, "Model", *(shape.format(c=c, r=r) for c, r in cells), "Fluency avg"]
    keys = list(product(INPUTS, SYSTEMS))
    rows = [[n, s, *(VALUES[n, s, r, c] for c, r in cells)] for n, s in keys]
    return as_csv([header, *([*row, (row[2] + row[3]) / 2] for row in rows)])


@pytest.mark.parametrize(
    "shape",
    [
        *("{c} ({r})", "{r} ({c})", "{c} [{r}]", "{c} - {r}", "{r}: {c}"),
        *("{c} {r}", "{r} {c}", "{c}_{r}", "{r}.{c}", "{c}/{r}", "{c}-{r}"),
    ],
)
def test_the_pattern_that_is_recommended_works_when_pasted(upload, shape):
    sources = [upload(raters_in_columns("Q#", shape))]
    assert found(sources, pasted(sources)) == EXPECTED


def test_the_pattern_for_numbered_raters_works_when_pasted(upload):
    text = raters_in_columns("Q#", "{c} {r}").replace("Ann", "1").replace("Raj", "2")
    sources = [upload(text)]
    ratings = found(sources, pasted(sources))
    assert [(*row[:2], RATERS[int(row[2]) - 1], *row[3:]) for row in ratings] == EXPECTED


def test_a_mean_beside_the_raters_columns_is_no_rater(upload):
    rows = [[n, "T5", 1 + n % 5, 1 + n % 3, 1 + (n % 5 + n % 3) / 2] for n in INPUTS]
    sources = [upload(as_csv([["id", "system", *RATERS, "Média"], *rows]))]
    assert {row[2:4] for row in found(sources, pasted(sources))} == {(r, "value") for r in RATERS}


def test_an_unknown_column_of_numbered_inputs_is_asked_about_beside_a_pattern(upload):
    sources, pattern = (
        [upload(raters_in_columns("Frase", "{c} ({r})"))],
        "value={criterion} ({rater})",
    )
    assert found(sources, pattern, pasted(sources, pattern)) == EXPECTED


@pytest.mark.parametrize(
    ("paths", "raters"),
    [
        (["ana/ratings", "omar/ratings"], ["ana", "omar"]),
        (["ana/out/ratings", "omar/out/ratings", "x/rui"], ["ana", "omar", "rui"]),
        (["round1/ana", "round2/ana"], ["ana", "ana"]),
        (["ana/day1", "ana/day2", "rui/day1", "rui/day2"], ["ana", "ana", "rui", "rui"]),
        (["science/ana", "history/ana"], ["ana", "ana"]),
        (["t5/ratings", "bart/ratings"], ["ratings", "ratings"]),
        (["x/a data", "x/b data", "y/a data"], ["x", "b data", "y"]),
    ],
)
def test_folders_name_the_raters_of_files_with_one_name(upload, paths, raters):
    files = [upload(f"id,system,f\n{n},t5,3\n", f"{path}.csv") for n, path in enumerate(paths)]
    assert read_ratings(files)["rater"].tolist() == raters


@pytest.mark.parametrize("names", [("fluência", "fluencia"), ("الإجابة_صحيحة", "الاجابة_صحيحة")])
def test_a_criterion_that_files_spell_differently_is_one_unless_a_file_has_both(upload, names):
    files = [upload(f"id,system,{name}\n1,t5,3\n", f"{n}.csv") for n, name in enumerate(names)]
    for sources in (files, files[::-1]):
        assert read_ratings(sources)["criterion"].tolist() == [names[0]] * 2
    assert read_ratings(files, criteria=[names[1]])["criterion"].tolist() == [names[1]] * 2
    both = upload(f"id,system,{','.join(names)}\n1,t5,3,4\n")
    assert set(read_ratings([*files, both])["criterion"]) == set(names)


@pytest.mark.parametrize(
    ("first", "second", "doubt"),
    [
        ("engine,model", "run,model", "in one.csv that column holds something else"),
        ("engine,run", "Engine name,model", 'it also has "Engine name"'),
    ],
)
def test_a_synonym_does_not_stand_in_for_a_mapped_header_in_doubt(upload, first, second, doubt):
    files = [
        upload(f"id,{header},rater,fluency\n1,A,t5,{name},3\n", f"{name}.csv")
        for name, header in (("one", first), ("two", second))
    ]
    with pytest.raises(TableError, match=f'two.csv, row 1: has no column "engine".*{doubt}'):
        found(files, "system=engine")


def test_a_synonym_that_stands_in_for_a_mapped_header_is_noted(upload):
    headers, notes = ("engine", "model", "system"), Counter()
    files = [upload(f"id,{one},fluency\n1,t5,3\n", f"{one}.csv") for one in headers]
    ratings = read_ratings(files, columns={"system": "engine"}, notes=notes)
    assert ratings["system"].tolist() == ["t5"] * 3
    assert notes == {"files or sheets without engine, whose system is model": 1}


def test_rows_that_are_numbered_straight_through_are_no_inputs(upload):
    rows = [[n, "T5", f"Why {n // 2}?", RATERS[n % 2], 3] for n in range(8)]
    source = upload(as_csv([["No.", "system", "question", "Name", "fluency"], *rows]))
    assert read_ratings([source])[["input_id", "rater"]].nunique().tolist() == [4, 2]


def test_ratings_and_scores_share_a_column_of_numbers(upload, workbook):
    sheets = {one: [["Nº", "Avaliador", *CRITERIA], *systems_rows(one)] for one in SYSTEMS}
    notes = Counter()
    ratings = read_ratings([workbook(sheets)], notes=notes)
    assert notes == {"inputs told apart by the column Nº": len(INPUTS)}
    assert (
        read_scores(upload("Nº,sistema,bleu\n1,T5,0.5\n"))["input_id"][0] == ratings["input_id"][0]
    )


def test_headers_that_no_pattern_can_cut_are_read_once_renamed_as_advised(upload):
    text = raters_in_columns("id", "{c}{r}")
    with pytest.raises(TableError, match='write their headers as "Fluency rater 1"'):
        found([upload(text.replace("Ann", "1").replace("Raj", "2"))])
    renamed = text.replace("Ann", " rater 1").replace("Raj", " rater 2")
    assert [row[3:] for row in found([upload(renamed)])] == [row[3:] for row in EXPECTED]


@pytest.mark.parametrize("name", ["SD", "Média", "المتوسط"])
def test_a_rater_who_is_named_like_a_statistic_counts(upload, workbook, name):
    expected = sorted((*row[:2], row[2].replace("Raj", name), *row[3:]) for row in EXPECTED)
    text = (
        raters_in_columns("id", "{c}_{r}")
        .replace("Raj", name)
        .replace("Fluency avg", "Fluency_avg")
    )
    assert found([upload(text)], "value={criterion}_{rater}") == expected
    header = ["id", *(f"{s} {c}" for s, c in product(SYSTEMS, CRITERIA))]
    sheets = {"Ann": [header, *raters_rows("Ann")], name: [header, *raters_rows("Raj")]}
    assert found([workbook(sheets)]) == expected


def test_a_sheet_of_the_raters_means_is_no_rater(workbook):
    header = ["id", *(f"{s} {c}" for s, c in product(SYSTEMS, CRITERIA))]
    rows = {rater: raters_rows(rater) for rater in RATERS}
    rows["Mean"] = np.mean(list(rows.values()), axis=0).tolist()
    assert found([workbook({title: [header, *own] for title, own in rows.items()})]) == EXPECTED


def test_a_systems_sheet_may_have_fewer_columns(workbook):
    sheets = {one: [["id", "rater", *CRITERIA], *systems_rows(one)] for one in SYSTEMS}
    sheets["T5"][0] += ["comment", "time", "notes", "date", "checked"]
    assert found([workbook(sheets)]) == EXPECTED


@pytest.mark.parametrize(
    "titles", [("January", "February"), ("T5", "BART", "All"), ("gpt@x.edu", "model@x.edu")]
)
def test_sheets_that_are_not_plainly_systems_are_asked_about(workbook, titles):
    book = workbook({title: [["id", "rater", "fluency"], [1, "Ann", 4]] for title in titles})
    assert pasted([book]) == "system=sheet"


@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        ("Style,,Depth,", "A,B"),
        ("الأول,,الثاني,", "طلاقة,وضوح"),
        ("Round 1,,Round 2,", "Fluency,Fit"),
    ],
)
def test_either_row_of_a_header_may_be_the_systems(upload, upper, lower):
    with pytest.raises(TableError) as caught:
        found([upload(f"id,rater,{upper}\n,,{lower},{lower}\n1,Ann,1,2,3,4\n")])
    assert "value={system} - {criterion}" in caught.value.hint
    assert "value={criterion} - {system}" in caught.value.hint


def test_a_row_below_unmerged_headers_is_no_part_of_them(upload):
    assert len(found([upload(",T5,BART\nq1,yes,yes\nq2,no,yes\n")], "value={system}")) == 4
    with pytest.raises(TableError, match="row 2: input_id is empty"):
        found([upload("id,system,fluency,relevance\n,,(1-5),(1-5)\n1,t5,3,4\n")])


def test_numbers_that_count_within_a_passage_pair_the_systems(upload):
    rows = [[*key, "Ann", 3] for key in product(("p1", "p2"), (1, 2), SYSTEMS)]
    text = as_csv([["passage_id", "Q#", "system", "rater", "fluency"], *rows])
    assert {row[0] for row in found([upload(text)])} == {"p1-1", "p1-2", "p2-1", "p2-2"}
    with pytest.raises(TableError, match="passage_id=HEADER"):
        found([upload(text.replace("passage_id", "topic"))])


def test_a_criterion_may_be_named_like_an_id(upload):
    ratings = found([upload("id,system,rater,fluency,Example\n1,t5,Ann,3,4\n")])
    assert [row[3:] for row in ratings] == [("example", 4), ("fluency", 3)]


@pytest.mark.parametrize("shape", ["{}", "Fluency ({})", "{} - Fluency"])
def test_an_address_is_never_a_criterion(upload, shape):
    header = ["id", "system", *map(shape.format, ("ana.a@uni.edu", "ana.b@uni.edu"))]
    sources = [upload(as_csv([header, [1, "t5", 3, 4]]))]
    ratings = found(sources, pasted(sources))
    assert len({row[2] for row in ratings}) == 2
    assert "@" not in str(ratings)
