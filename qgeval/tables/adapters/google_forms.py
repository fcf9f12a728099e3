"""The responses to a Google Form: a timestamp, then a column for each question or grid row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from qgeval.tables.adapters.export import Adapter, Export, Record, Submission
from qgeval.tables.cells import as_typed
from qgeval.tables.columns import RATINGS, match_columns

_TIMESTAMPS = (
    *("Timestamp", "Carimbo de data/hora", "Marca temporal", "时间戳记"),
    *("طابع زمني", "الطابع الزمني"),
)
_EMAIL = re.compile(
    r"(your )?e-?mail( address)?|username|(endereço de )?e-?mail|nome de (usuário|utilizador)"
    r"|(dirección de )?correo electrónico|nombre de usuario|电子邮件地址|用户名"
    r"|(عنوان )?البريد الإلكتروني|اسم المستخدم",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"(your |full )?name|(seu )?nome( completo)?|nombre( completo)?|姓名|الاسم|اسمك", re.IGNORECASE
)
# A form that is set up as a quiz adds these.
_QUIZ = re.compile(
    r"Total score|Pontuação total|Puntuación total|إجمالي النتيجة"
    r"|.* \[(Score|Feedback|Pontuação|Puntuación|النتيجة|التعليقات)\]"
)
# A header that is repeated has been given a number.
_GRID_ROW = re.compile(r".*\[(?P<row>[^\[\]]+)\](?P<number>( \d+)?)", re.DOTALL)


def _recognises(record: Record) -> bool:
    """Other tables may also begin with a timestamp, but they have our columns and no grid."""
    headers = [str(header) for header in record]
    if not headers or headers[0] not in _TIMESTAMPS:
        return False
    if any(_GRID_ROW.fullmatch(header) or _EMAIL.fullmatch(header) for header in headers):
        return True
    return headers[0] != "Timestamp" or "system" not in match_columns(headers, RATINGS, {})


def _submissions(export: Export) -> Iterator[Submission]:
    names: dict[str, str] = {}
    identities: list[str] = []
    for row, record in export.records:
        if not names:
            # Two people may share a name, but not an address.
            identities = [*filter(_EMAIL.fullmatch, record), *filter(_NAME.fullmatch, record)]
            names = _question_names(list(record)[1:], identities, export)
        known = (as_typed(record.get(header)).strip() for header in identities)
        respondent = next(filter(None, known), f"{export.label} row {row}")
        answers = {name: record.get(header) for header, name in names.items()}
        yield Submission(row, {}, answers, respondent=respondent)


def _question_names(
    headers: Iterable[str], identities: list[str], export: Export
) -> dict[str, str]:
    """A grid's row is named by its label alone, unless another grid has that label too."""
    labels = {}
    for header in headers:
        if export.names(header) or not (header in identities or _QUIZ.fullmatch(header)):
            grid = _GRID_ROW.fullmatch(header)
            is_mapped = export.names(header) or export.has_pattern_for(header)
            labels[header] = grid["row"] + grid["number"] if grid and not is_mapped else header
    uses = Counter(labels.values())
    return {header: label if uses[label] == 1 else header for header, label in labels.items()}


GOOGLE_FORMS = Adapter(
    "Google Forms",
    _recognises,
    _submissions,
    "If the questions' titles name them, give a pattern such as "
    '--column "value={input_id} {system} [{criterion}]".',
)
