"""Documents with their terms, from a GAF file or a table; and lexicons."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from kgrec.formats.records import ReadOptions, Table, read_table
from kgrec.formats.records.source import Source
from kgrec.model.errors import InvalidInput
from kgrec.model.limits import MAX_SHORT_TEXT
from kgrec.text.normalise import key
from kgrec.text.placeholders import filled_key

Expand = Callable[[str], str]

_BETWEEN_IDS = re.compile(r"[,;]?[|\s]+|[,;](?=[A-Za-z][\w.-]*[:_]|$)")
_GAF = re.compile(r"\s*(!|([^\t\n]*\t){4}GO:\d+\t([^\t\n]*\t){9})")
_GAF_COLUMNS = 15
_PUBLICATIONS = ("PMID:", "PMCID:", "PMC:", "DOI:")
_COUNT = re.compile(r"([0-9]{1,15})(?:[.,]0{1,2})?|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,4}")


def read_corpus(path: Path, options: ReadOptions, expand: Expand) -> tuple[dict[str, set[str]], list[str]]:
    """The IRIs of each document's terms, and warnings. A document may take several rows."""
    documents: dict[str, set[str]] = {}
    with ExitStack() as stack:
        source = Source(path, options, stack)
        if not source.is_zip and _GAF.match(source.start[:100_000]):
            rows = _gaf(source)
        else:
            table = stack.enter_context(read_table(path, options))
            source = table.source
            rows = _table(table)
        for line, name, ids in rows:
            if not name:
                raise source.error(line, "the row names no document.")
            documents.setdefault(name, set()).update(term_iris(source, line, ids, expand))
        if not any(documents.values()):
            raise source.error(None, "it has no document with a term.")
        return documents, source.warnings


def read_lexicon(
    path: Path, options: ReadOptions, expand: Expand
) -> tuple[Counter[tuple[str, str]], list[str]]:
    """How often each phrase stands for each term's IRI, and warnings. A row without a count counts once."""
    counts: Counter[tuple[str, str]] = Counter()
    with read_table(path, options) as table:
        source = table.source
        phrases, terms, count = table.column("phrase"), table.column("term"), table.find("count")
        for line, cells in table.rows:
            phrase, written = cells[phrases].strip(), "" if count is None else cells[count].strip()
            iris = term_iris(source, line, cells[terms], expand)
            if not phrase or not iris:
                raise source.error(line, "the row needs both a phrase and a term.")
            if len(phrase) > MAX_SHORT_TEXT:
                raise source.error(line, f"the phrase is over the limit of {MAX_SHORT_TEXT:,} characters.")
            if not (number := _COUNT.fullmatch(written or "1")):
                raise source.error(line, f"the count {written[:200]!r} is not a whole number.")
            for iri in iris if key(phrase) else ():
                counts[phrase, iri] += int(number[1] or re.sub(r"\D", "", number[0]))
        if not counts:
            raise source.error(None, "it has no phrases.")
        return counts, source.warnings


def term_iris(source: Source, line: int, ids: str, expand: Expand) -> list[str]:
    """The terms in a cell. A placeholder such as `NA` is none."""
    if ":" not in ids and filled_key(ids) is None:
        return []
    try:
        return [expand(id) for id in _BETWEEN_IDS.split(ids) if id]
    except InvalidInput as error:
        raise source.error(line, str(error)) from None


def _table(table: Table) -> Iterator[tuple[int, str, str]]:
    """A table of mentions counts as saved mentions do, without the terms that it denies."""
    document = table.chosen(table.source.options.id_column, "document", "doc_id", "doc id", "pmid", "id")
    terms, negated, denied = table.find("terms", "term"), table.find("negated"), 0
    document = table.column("document") if document is None else document
    terms = table.column("terms") if terms is None else terms
    for line, cells in table.rows:
        is_denied = negated is not None and cells[negated].strip().lower() in ("yes", "true", "1")
        denied += is_denied
        yield line, cells[document].strip(), "" if is_denied else cells[terms]
    if denied:
        table.source.warn(None, f"left out the terms of rows that are negated: {denied:,}.")


def _gaf(source: Source) -> Iterator[tuple[int, str, str]]:
    """A document is a publication. `GO_REF:` and database references stand for whole pipelines."""
    skipped: Counter[str] = Counter()
    for line, text in enumerate(source.lines(), 1):
        if not text.strip() or text.lstrip().startswith("!"):
            continue
        cells = [cell.strip() for cell in text.split("\t")]
        if len(cells) < _GAF_COLUMNS:
            cause = f"a GAF row has at least {_GAF_COLUMNS} cells between tabs, and this has {len(cells)}."
            raise source.error(line, cause)
        qualifiers, term, references = cells[3].upper().split("|"), cells[4], cells[5].upper().split("|")
        cited = [each for kind in _PUBLICATIONS for each in references if each.startswith(kind)]
        if "NOT" in qualifiers:
            skipped["say NOT"] += 1
        elif not cited:
            skipped["cite no publication (PMID, PMCID or DOI)"] += 1
        else:
            yield line, cited[0], term
    for why, rows in skipped.items():
        source.warn(None, f"left out the rows that {why}: {rows:,}.")
