"""An OBO file as the triples of its OWL release, by the mapping of OBO 1.4."""

from collections.abc import Callable
from pathlib import Path

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.obo_header import Header, read_header
from kgrec.formats.ontology.obo_tags import Tags
from kgrec.formats.ontology.owl import CLASS, REPLACED_BY, TRUE, TYPE, Writer
from kgrec.formats.ontology.stanzas import Stanza, identifier, stanzas
from kgrec.model.ntriples import text
from kgrec.model.vocabulary import OBO, OBO_IN_OWL, OWL

_TYPES = {"Term": CLASS, "Typedef": OWL.ObjectProperty, "Instance": OWL.NamedIndividual}
_ID, _NAMESPACE = OBO_IN_OWL.id, OBO_IN_OWL.hasOBONamespace
_CUT_SHORT = "the file ends in the middle of a line, so it seems to be cut short."
_LONGEST_TYPED_FILE = 1000  # lines. A longer file comes from a program, and those end the last line.


def convert_obo(source: Path, target: Path, faults: Faults) -> dict[str, str]:
    header = read_header(source, faults)
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = Writer(file)
        converter = _Converter(header, writer, faults)
        for stanza in stanzas(source, f"Reading {source.name}"):
            converter.add(stanza)
            writer.flush()
        converter.finish(stanza)
        writer.flush()
    return header.prefixes


class _Converter:
    def __init__(self, header: Header, writer: Writer, faults: Faults) -> None:
        self._header, self._writer, self._faults = header, writer, faults
        self._tags = Tags(header, writer, faults)
        self._declared: dict[str, bool] = {}  # Whether any of its stanzas names a namespace.

    def add(self, stanza: Stanza) -> None:
        self._faults.line = stanza.line
        if not stanza.kind:
            self._ontology(stanza)
        elif stanza.kind in _TYPES:
            self._entity(stanza)
        else:
            self._faults.add(f"[{stanza.kind[:50]}] is no kind of stanza, and was left out.")

    def finish(self, last: Stanza) -> None:
        faults = self._faults
        if not self._declared:
            faults.line = None
            raise faults.error(
                "it has no [Term] stanza, so it is no OBO ontology. Imports are never fetched."
            )
        faults.line = last.line + last.body.count("\n")
        if not last.body.endswith("\n") and (
            self._tags.malformed_line == faults.line
            or (faults.line > _LONGEST_TYPED_FILE and self._lacks_own_terms())
        ):
            raise faults.error(_CUT_SHORT)
        self._tags.logic.finish()
        if namespace := self._header.default_namespace:
            for subject in (subject for subject, placed in self._declared.items() if not placed):
                self._writer.add(subject, _NAMESPACE, text(namespace))
        for merged, term in self._tags.merged:
            if merged not in self._declared:
                self._writer.add(merged, TYPE, CLASS)
                self._writer.add(merged, OWL.deprecated, TRUE)
                self._writer.add(merged, REPLACED_BY, term)
                self._writer.add(merged, OBO.IAO_0000231, OBO.IAO_0000227)  # "terms merged"

    def _lacks_own_terms(self) -> bool:
        namespaces = {node.rpartition("_")[0] for node in self._declared}
        missing = self._tags.logic.targets - self._declared.keys()
        return any(node.rpartition("_")[0] in namespaces for node in missing)

    def _ontology(self, stanza: Stanza) -> None:
        subject = f"<{self._header.iri}>"
        self._writer.add(subject, TYPE, OWL.Ontology)
        if self._header.version_iri:
            self._writer.add(subject, OWL.versionIRI, f"<{self._header.version_iri}>")
        self._apply(self._tags.handlers[""], subject, self._clauses(stanza))

    def _entity(self, stanza: Stanza) -> None:
        header, add = self._header, self._writer.add
        clauses = self._clauses(stanza)
        name = self._identifier(stanza, clauses)
        subject, kind = header.ids[name], _TYPES[stanza.kind]
        if stanza.kind == "Typedef":
            subject = header.relation(name)
            if name in header.relations:
                add(subject, OBO_IN_OWL.shorthand, text(name))
            if name in header.metadata_tags:
                kind = OWL.AnnotationProperty
        add(subject, TYPE, kind)
        add(subject, _ID, text(name))
        self._declared[subject] = self._declared.get(subject) or any(c[1] == "namespace" for c in clauses)
        self._apply(self._tags.handlers[stanza.kind], subject, clauses)

    def _clauses(self, stanza: Stanza) -> list[tuple[int, str, str]]:
        """Each line's number, tag and value."""
        clauses = []
        for number, line in enumerate(stanza.body.split("\n"), stanza.line):
            tag, colon, value = line.partition(":")
            if not (tag := tag.strip()) or tag[0] in "!#":
                continue
            if not colon or " " in tag:
                self._faults.line = number
                self._tags.malformed(f"{line[:80]!r} is not of the form 'tag: value', and was left out.")
            elif value := value.strip():
                clauses.append((number, tag, value))
        return clauses

    def _identifier(self, stanza: Stanza, clauses: list[tuple[int, str, str]]) -> str:
        found = [(number, identifier(value)[0]) for number, tag, value in clauses if tag == "id"]
        if not found or not found[0][1]:
            self._faults.line = stanza.line
            raise self._faults.error(f"this [{stanza.kind}] has no id.")
        for self._faults.line, name in found:
            if name != found[0][1]:
                raise self._faults.error("this is a second id in one stanza. Is a [Term] line missing?")
        return found[0][1]

    def _apply(
        self,
        handlers: dict[str, Callable[[str, str], None]],
        subject: str,
        clauses: list[tuple[int, str, str]],
    ) -> None:
        faults = self._faults
        for faults.line, tag, value in clauses:
            if handler := handlers.get(tag):
                handler(subject, value)
            else:
                self._tags.other(tag, subject, value)
