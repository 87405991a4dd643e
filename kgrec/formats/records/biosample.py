"""NCBI BioSample XML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from kgrec.formats.records.file import FieldNames, Keys, RecordFile
from kgrec.formats.records.source import MAX_LINE, Source
from kgrec.model.records import FieldValue, Row

_MAX_DEPTH = 100
_TEXTS = {
    "sample_name": "Ids/Id[@db_label='Sample name']",
    "title": ".//Title",
    "description": "Description/Comment/Paragraph",
    "owner": "Owner/Name",
    "package": "Package",
    "sra_accession": "Ids/Id[@db='SRA']",
}


def read(source: Source) -> RecordFile:
    names = FieldNames(source.path)
    keys = Keys(source.path, source.options, names)

    def rows() -> Iterator[Row]:
        line = None
        for line, sample in _Samples(source):
            yield _row(keys, line, sample)
        if line is None:
            raise source.error(None, "this XML holds no <BioSample>, and no other XML is read as records.")
        keys.check_seen()

    return RecordFile(names.fields, rows(), source.warnings)


def _row(keys: Keys, line: int, sample: Element) -> Row:
    values = [
        FieldValue(field, text)
        for field, path in _TEXTS.items()
        for element in sample.iterfind(path)
        if (text := _text(element))
    ]
    for organism in sample.iter("Organism"):
        name = organism.get("taxonomy_name") or _text(organism.find("OrganismName"))
        taxon = organism.get("taxonomy_id", "").strip()
        values.append(FieldValue("organism", name, f"NCBITaxon:{taxon}" if taxon.isdigit() else None))
    for attribute in sample.iter("Attribute"):
        text, unit = _text(attribute), attribute.get("unit")
        name = attribute.get("harmonized_name") or attribute.get("attribute_name", "")
        values.append(FieldValue(name, f"{text} {unit}" if text and unit else text))
    projects = [
        link.get("label") or _text(link) for link in sample.iterfind("Links/Link[@target='bioproject']")
    ]
    projects += map(_text, sample.iterfind("BioProject/PrimaryId"))
    projects += [value.value for value in values if value.field == "bioproject_accession"]
    study = next(filter(None, projects), None)
    values += [FieldValue("bioproject_accession", other) for other in projects if other != study]
    id = sample.get("accession") or _text(sample.find("Ids/Id[@db='BioSample']"))
    return keys.row(id, study, dict.fromkeys(values), line)


def _text(element: Element | None) -> str:
    """An element's text without the line breaks and indents of pretty-printing."""
    text = "" if element is None else "".join(element.itertext())
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


class _Samples:
    """Each <BioSample> with its line, parsed as the file streams by."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parser = parser = expat.ParserCreate(source.options.encoding)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        self._builder: TreeBuilder | None = None
        self._depth = self._sample_depth = self._line = 0
        self._done: list[tuple[int, Element]] = []

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        stream, pending = self._source.bytes(), 0
        while True:
            chunk = stream.read(1 << 20)
            try:
                self._parser.Parse(chunk, not chunk)
            except expat.ExpatError as error:
                cause = f"the XML is broken or cut short: {expat.ErrorString(error.code)}."
                raise self._source.error(error.lineno, cause) from None
            except (LookupError, ValueError):
                raise self._source.error(1, "the XML's encoding can't be read. Save it as UTF-8.") from None
            pending = 0 if self._done else pending + len(chunk)
            if pending > MAX_LINE:
                cause = f"a sample is over the limit of {MAX_LINE >> 20} MB."
                raise self._source.error(self._line, cause)
            yield from self._done
            self._done.clear()
            if not chunk:
                return

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            cause = f"elements nest deeper than the limit of {_MAX_DEPTH}."
            raise self._source.error(self._parser.CurrentLineNumber, cause)
        tag = tag.rpartition(":")[2]
        if self._builder is None and tag == "BioSample":
            self._builder, self._sample_depth = TreeBuilder(), self._depth
            self._line = self._parser.CurrentLineNumber
            self._parser.CharacterDataHandler = self._builder.data
        if self._builder:
            self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if self._builder:
            element = self._builder.end(tag.rpartition(":")[2])
            if self._depth == self._sample_depth:
                self._done.append((self._line, element))
                self._builder = self._parser.CharacterDataHandler = None
        self._depth -= 1

    def _refuse_entity(self, *_: object) -> None:
        cause = "it uses XML entities of its own, which BioSample XML never does."
        raise self._source.error(self._parser.CurrentLineNumber, cause)
