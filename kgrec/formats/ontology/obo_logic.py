"""The OBO tags that say what a class or a relation is, as OWL axioms."""

from collections import defaultdict
from collections.abc import Callable

from kgrec.formats.ontology.obo_header import Header
from kgrec.formats.ontology.owl import SUBCLASS_OF, Writer
from kgrec.formats.ontology.stanzas import Qualifiers, identifiers
from kgrec.model.vocabulary import OWL, RDFS

_CARDINALITIES = {
    "cardinality": OWL.qualifiedCardinality,
    "minCardinality": OWL.minQualifiedCardinality,
    "maxCardinality": OWL.maxQualifiedCardinality,
}
_EXPECTED = {(1,): "a term", (2,): "a relation and a term", (1, 2): "a term, or a relation and a term"}


class Logic:
    """Each handler takes the stanza's node and the tag's value, after what it is bound to."""

    def __init__(self, header: Header, writer: Writer, malformed: Callable[[str], None]) -> None:
        self._header, self._ids, self._writer, self._malformed = header, header.ids, writer, malformed
        # A term may have several stanzas, so its operands wait for the end of the file.
        self._operands: dict[tuple[str, str], dict[tuple[str, ...], tuple[str, Qualifiers]]] = defaultdict(
            dict
        )
        self.targets: set[str] = set()

    def to_class(self, predicate: str, subject: str, value: str) -> None:
        if parts := self._parts(value, 1):
            self._add(subject, predicate, self._expression(*parts), parts[1])

    def relationship(self, subject: str, value: str) -> None:
        if not (parts := self._parts(value, 2)):
            return
        (name, target), qualifiers = parts
        relation, filler = self._header.relation(name), self._ids[target]
        if name in self._header.metadata_tags:
            self._writer.add(subject, relation, self._header.relation(target), self._header.notes(qualifiers))
            return
        self._add(subject, SUBCLASS_OF, self._expression(*parts), qualifiers)
        if qualifiers and _implies_some(dict(qualifiers)):  # The hierarchy is read from this form alone.
            self._add(subject, SUBCLASS_OF, self._writer.restriction(relation, filler), qualifiers)

    def operand(self, kind: str, subject: str, value: str) -> None:
        if parts := self._parts(value, 1, 2):
            operands, key = self._operands[subject, kind], (*parts[0], *map("=".join, parts[1]))
            if key not in operands:
                operands[key] = self._expression(*parts), parts[1]

    def subrelation(self, subject: str, value: str) -> None:
        """OWL has no union of relations, so all that is kept is that each lies below it."""
        if parts := self._parts(value, 1):
            member = self._header.relation(parts[0][0])
            self._writer.add(member, RDFS.subPropertyOf, subject, self._header.notes(parts[1]))

    def chain(self, subject: str, value: str) -> None:
        words, qualifiers = identifiers(value)
        if links := list(map(self._header.relation, words)):
            chain = self._writer.collection(links if len(links) > 1 else [subject, *links])
            self._writer.add(subject, OWL.propertyChainAxiom, chain, self._header.notes(qualifiers))

    def finish(self) -> None:
        for (subject, kind), operands in self._operands.items():
            members = [member for member, _ in operands.values()]
            qualifiers = tuple(dict.fromkeys(pair for _, pairs in operands.values() for pair in pairs))
            if len(members) > 1:
                self._add(subject, OWL.equivalentClass, self._writer.combination(kind, members), qualifiers)
            elif (
                kind == OWL.intersectionOf
            ):  # The others were cut from this release, and one defines nothing.
                self._add(subject, SUBCLASS_OF, members[0], qualifiers)
            else:
                self._add(members[0], SUBCLASS_OF, subject, qualifiers)
            self._writer.flush()

    def _parts(self, value: str, *lengths: int) -> tuple[list[str], Qualifiers] | None:
        words, qualifiers = identifiers(value)
        if len(words) not in lengths:
            self._malformed(f"{' '.join(words)[:80]!r} is not {_EXPECTED[lengths]}, and was left out.")
        elif qualifiers and any(key in _CARDINALITIES and not n.isdecimal() for key, n in qualifiers):
            self._malformed(f"the cardinality in {value[:80]!r} is no whole number, so it was left out.")
        else:
            return words, qualifiers
        return None

    def _add(self, subject: str, predicate: str, node: str, qualifiers: Qualifiers) -> None:
        if qualifiers and "gci_relation" in (given := dict(qualifiers)) and "gci_filler" in given:
            # The statement holds only under a condition, such as in one species.
            relation, filler = self._header.relation(given["gci_relation"]), self._ids[given["gci_filler"]]
            condition = self._writer.restriction(relation, filler)
            subject = self._writer.combination(OWL.intersectionOf, [subject, condition])
        self._writer.add(subject, predicate, node, qualifiers and self._header.notes(qualifiers))

    def _expression(self, words: list[str], qualifiers: Qualifiers) -> str:
        """A class, or the restriction that a relation and a class stand for."""
        self.targets.add(filler := self._ids[words[-1]])
        if len(words) == 1:
            return filler
        relation, given, writer = self._header.relation(words[0]), dict(qualifiers), self._writer
        if counted := given and [key for key in _CARDINALITIES if key in given]:
            parts = [writer.cardinality(relation, filler, _CARDINALITIES[key], given[key]) for key in counted]
        elif given.get("all_only") == "true":
            parts = [writer.restriction(relation, filler)] if given.get("all_some") == "true" else []
            parts.append(writer.restriction(relation, filler, OWL.allValuesFrom))
        else:
            kind = OWL.hasValue if words[0] in self._header.class_level else OWL.someValuesFrom
            return writer.restriction(relation, filler, kind)
        return parts[0] if len(parts) == 1 else writer.combination(OWL.intersectionOf, parts)


def _implies_some(given: dict[str, str]) -> bool:
    """Whether a restriction that is more than "some" still says that there is one."""
    if given.keys() & _CARDINALITIES:
        return any(given.get(key, "").strip("0") for key in ("cardinality", "minCardinality"))
    return given.get("all_only") == given.get("all_some") == "true"
