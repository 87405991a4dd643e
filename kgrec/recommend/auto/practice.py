"""Questions with known answers, made by hiding some of a table's records from a field's index."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from kgrec.model.records import Field
from kgrec.recommend.auto.cells import NO_STUDY, Cells
from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.evidence import Evidence, Question, Sheet
from kgrec.recommend.auto.index import FieldIndex
from kgrec.records.table import Table, Value

_HIDDEN_STUDIES, _FEW_STUDIES = 0.25, 4
# The shares of the questions that come from a new study, and from a study with only a few records so far.
# The rest come from studies that are well known, and some of those don't say which study they are from.
_NEW, _STARTED, _ANONYMOUS = 0.6, 0.22, 0.35
_RECORDS_FOR_EACH = 15  # More questions from a small study would only repeat each other.
_TYPED, _UNFINISHED = 0.3, 0.3


class Exercise(NamedTuple):
    """`right` is the right value's place among the candidates, and `wrong` that of another study's, or -1."""

    sheet: Sheet
    right: int
    wrong: int


class _Hidden(NamedTuple):
    row: int
    tells_study: bool


def practise(
    cells: Cells, field: Field, count: int, random: Random, each: int = 1
) -> tuple[list[Exercise], FieldIndex]:
    """Up to `count` questions from one split of the records, and the field's index once they are all in it.

    A hidden study gives up to `each` of them.
    """
    rows = cells.rows_with(field.name)
    hidden, asked = _split(cells, rows, count, each, random)
    choices = Choices.of(field, cells, np.setdiff1d(rows, hidden, assume_unique=True))
    exercises = list(_exercises(cells, choices, asked, random))
    choices.index.add(cells, np.array(hidden, np.int64), sample=True)
    return exercises, choices.index


def _exercises(cells: Cells, choices: Choices, asked: list[_Hidden], random: Random) -> Iterator[Exercise]:
    table, field = cells.table, choices.field
    forms = [
        _form(table, row, field.name, tells and random.random() < _UNFINISHED, random) for row, tells in asked
    ]
    for (row, tells_study), (answer, context) in zip(asked, forms, strict=True):
        typed = _typing(cells.reader.label(answer), answer.text, random) if random.random() < _TYPED else None
        other = random.choice(forms)[0]
        swapped = [] if typed or other.pool == answer.pool else [other]
        question = Question(
            context, typed, table.studies[row] if tells_study and table.studies[row] >= 0 else None
        )
        evidence = Evidence(choices, question, [choices.of_given(value) for value in (answer, *swapped)])
        yield Exercise(
            evidence.sheet, evidence.place(answer.pool), evidence.place(other.pool) if swapped else -1
        )


def _split(
    cells: Cells, rows: np.ndarray, count: int, each: int, random: Random
) -> tuple[list[int], list[_Hidden]]:
    """The rows to hide, and those of them to ask about."""
    rows = rows[cells.record_lots(rows).argsort()]
    studies = cells.studies(rows)
    distinct = np.unique(studies)
    distinct = distinct[cells.study_lots(distinct).argsort()]
    size = len(distinct)
    most = min(round(count * (_NEW + _STARTED)), max(int(size * _HIDDEN_STUDIES), size > 1))
    order = studies.argsort(kind="stable")
    ordered = studies[order]
    each = min(each, round(count * (_NEW + _STARTED)) // max(most, 1))
    hidden: set[int] = set()
    touched: set[int] = set()
    asked: list[_Hidden] = []
    for study in distinct[random.sample(range(size), most)].tolist():
        members = rows[order[slice(*ordered.searchsorted([study, study + 1]))]].tolist()
        touched.add(study)
        if random.random() < 0.5:  # A study's first records are often more alike than any few of them.
            members.sort(key=cells.table.ids.__getitem__)
        started = random.random() < _STARTED / (_NEW + _STARTED)
        later = members[min(random.randint(1, 5), len(members) - 1) * started :]
        hidden.update(later)
        asked += [
            _Hidden(row, True)
            for row in random.sample(later, min(each, len(later) // _RECORDS_FOR_EACH) or 1)
        ]
    wanted = min(count, len(rows) // 4) if size < _FEW_STUDIES else round(len(asked) / (_NEW + _STARTED))
    for place in random.sample(range(len(rows)), min(len(rows), 8 * wanted)):
        row, study = int(rows[place]), int(studies[place])
        if len(asked) < wanted and study not in touched and study < NO_STUDY:
            hidden.add(row)
            asked.append(_Hidden(row, random.random() > _ANONYMOUS))
    return sorted(hidden), asked


def _form(table: Table, row: int, field: str, unfinished: bool, random: Random) -> tuple[Value, list[Value]]:
    """A value of the field, and the rest of the record or, as in an unfinished form, part of it."""
    values = [value for number in table.row(row) if (value := table.values[number]).pool]
    values.sort(key=lambda value: (value.field, value.text))
    answer = random.choice([value for value in values if value.field == field])
    context = [value for value in values if value.field != field]
    if unfinished:
        context = random.sample(context, min(random.choice((0, 1, 1, 1, 2, 2, 3, 5)), len(context)))
    return answer, context


def _typing(label: str, text: str, random: Random) -> str | None:
    """Mostly the start of the value; sometimes of a later word, and sometimes with a letter left out."""
    text = random.choice((label, text)).strip() or label
    if random.random() < 0.1 and text.split():
        text = random.choice(text.split())
    length = random.choice((1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 8, 12))
    if length > len(text):  # Typing less instead would teach that one letter tends to be a whole value.
        return None
    at = random.randrange(1, length) if length > 4 and random.random() < 0.15 else length
    return text[:at] + text[at + 1 : length]
