"""The triples that each OBO tag stands for."""

from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import URL
from kgrec.formats.ontology.obo_header import Header
from kgrec.formats.ontology.owl import (
    DEFINITION,
    LABEL,
    REPLACED_BY,
    SUBCLASS_OF,
    SYNONYM_TYPE,
    SYNONYMS,
    TRUE,
    TYPE,
    XREF,
    Annotation,
    Writer,
)
from kgrec.formats.ontology.stanzas import Qualifiers, plain, quoted, references
from kgrec.model.ntriples import text
from kgrec.model.vocabulary import OBO, OBO_IN_OWL, OWL, RDFS

Handler = Callable[[str, str], None]
"""Takes the stanza's node and the tag's value."""

_CHARACTERISTICS = {
    "is_transitive": OWL.TransitiveProperty,
    "is_symmetric": OWL.SymmetricProperty,
    "is_asymmetric": OWL.AsymmetricProperty,
    "is_reflexive": OWL.ReflexiveProperty,
    "is_functional": OWL.FunctionalProperty,
    "is_inverse_functional": OWL.InverseFunctionalProperty,
}
_CARDINALITIES = {
    "cardinality": OWL.qualifiedCardinality,
    "minCardinality": OWL.minQualifiedCardinality,
    "maxCardinality": OWL.maxQualifiedCardinality,
}
_LOGICAL_QUALIFIERS = {*_CARDINALITIES, "all_only", "all_some", "gci_relation", "gci_filler"}


def _predicate(name: str) -> str:
    """For a qualifier, or a tag that has no mapping of its own."""
    namespace = RDFS if name in ("comment", "seeAlso") else OBO_IN_OWL
    return f"<{namespace.base}{quote(name, safe='')}>"


class Tags:
    """`handlers` holds, for each kind of stanza, what writes each of its tags."""

    def __init__(self, header: Header, writer: Writer, faults: Faults) -> None:
        self._header, self._ids, self._faults = header, header.ids, faults
        self._writer, self._add = writer, writer.add
        self._operands: dict[str, list[str]] = {}
        self.merged: list[tuple[str, str]] = []
        self.targets: set[str] = set()
        self.malformed_line: int | None = None
        shared: dict[str, Handler] = {
            "id": lambda *_: None,
            "name": partial(self._text, LABEL),
            "namespace": partial(self._text, OBO_IN_OWL.hasOBONamespace),
            "comment": partial(self._text, RDFS.comment),
            "created_by": partial(self._text, OBO_IN_OWL.created_by),
            "creation_date": partial(self._text, OBO_IN_OWL.creation_date),
            "alt_id": partial(self._text, OBO_IN_OWL.hasAlternativeId),
            "def": partial(self._definition, DEFINITION),
            "synonym": partial(self._synonym, None),
            **{f"{scope.lower()}_synonym": partial(self._synonym, scope) for scope in SYNONYMS},
            **dict.fromkeys(("xref", "xref_analog", "xref_unknown"), self._xref),
            "subset": partial(self._link, OBO_IN_OWL.inSubset),
            "is_obsolete": partial(self._flag, OWL.deprecated, TRUE),
            "replaced_by": partial(self._link, REPLACED_BY),
            **dict.fromkeys(("consider", "use_term"), partial(self._link, OBO_IN_OWL.consider)),
            "property_value": self._property_value,
            "relationship": self._property_value,
        }
        self.handlers: dict[str, dict[str, Handler]] = {
            "": {
                **dict.fromkeys(("ontology", "data-version", "idspace", "owl-axioms"), shared["id"]),
                "id": self._stray_id,
                "format-version": partial(self._text, OBO_IN_OWL.hasOBOFormatVersion),
                "remark": shared["comment"],
                "import": partial(self._link, OWL.imports),
                "subsetdef": partial(self._declaration, OBO_IN_OWL.SubsetProperty, RDFS.comment),
                "synonymtypedef": partial(self._declaration, OBO_IN_OWL.SynonymTypeProperty, LABEL),
                "property_value": self._property_value,
            },
            "Term": {
                **shared,
                "alt_id": self._alt_id,
                "is_a": self._superclass,
                "relationship": self._superclass,
                "intersection_of": partial(self._operand, OWL.intersectionOf),
                "union_of": partial(self._operand, OWL.unionOf),
                "equivalent_to": partial(self._link, OWL.equivalentClass),
                "disjoint_from": partial(self._link, OWL.disjointWith),
            },
            "Typedef": {
                **shared,
                **{tag: partial(self._flag, TYPE, kind) for tag, kind in _CHARACTERISTICS.items()},
                "is_metadata_tag": partial(self._flag, OBO_IN_OWL.is_metadata_tag, TRUE),
                "is_class_level": partial(self._flag, OBO_IN_OWL.is_class_level, TRUE),
                "is_a": partial(self._link, RDFS.subPropertyOf),
                "domain": partial(self._link, RDFS.domain),
                "range": partial(self._link, RDFS.range),
                "inverse_of": partial(self._link, OWL.inverseOf),
                "equivalent_to": partial(self._link, OWL.equivalentProperty),
                "disjoint_from": partial(self._link, OWL.propertyDisjointWith),
                **dict.fromkeys(("transitive_over", "holds_over_chain", "equivalent_to_chain"), self._chain),
                "expand_expression_to": partial(self._definition, OBO.IAO_0000424),
                "expand_assertion_to": partial(self._definition, OBO.IAO_0000425),
            },
            "Instance": {**shared, "instance_of": partial(self._link, TYPE)},
        }

    def other(self, tag: str, subject: str, value: str) -> None:
        self._text(_predicate(tag), subject, value)

    def end_stanza(self, subject: str) -> None:
        while self._operands:
            kind, members = self._operands.popitem()
            if len(members) > 1:
                self._add(subject, OWL.equivalentClass, self._writer.combination(kind, members))
            else:  # The other operands were cut from this release, and one alone defines nothing.
                pair = (subject, members[0]) if kind == OWL.intersectionOf else (members[0], subject)
                self._add(pair[0], SUBCLASS_OF, pair[1])

    def malformed(self, cause: str) -> None:
        self.malformed_line = max(self.malformed_line or 0, self._faults.line or 0)
        self._faults.add(cause)

    def _notes(self, qualifiers: Qualifiers) -> list[Annotation]:
        return [
            (self._ids[key] if ":" in key else _predicate(key), text(value))
            for key, value in qualifiers
            if key not in _LOGICAL_QUALIFIERS
        ]

    def _stray_id(self, subject: str, value: str) -> None:
        raise self._faults.error("this id is in no stanza. Is a [Term] line missing?")

    def _text(self, predicate: str, subject: str, value: str) -> None:
        value, qualifiers = plain(value)
        if value:
            self._add(subject, predicate, text(value), qualifiers and self._notes(qualifiers))

    def _link(self, predicate: str, subject: str, value: str) -> None:
        value, qualifiers = plain(value)
        if value:
            self._add(
                subject, predicate, self._header.relation(value), qualifiers and self._notes(qualifiers)
            )

    def _flag(self, predicate: str, node: str, subject: str, value: str) -> None:
        value, qualifiers = plain(value)
        if value.lower() == "true":
            self._add(subject, predicate, node, self._notes(qualifiers))
        elif value.lower() != "false":
            self.malformed(f"{value[:80]!r} is neither true nor false, and was left out.")

    def _alt_id(self, subject: str, value: str) -> None:
        self._text(OBO_IN_OWL.hasAlternativeId, subject, value)
        if identifier := plain(value)[0]:
            self.merged.append((self._ids[identifier], subject))

    def _string(self, value: str) -> tuple[str, str]:
        """The quoted string that the value should begin with, and the rest."""
        if (parts := quoted(value)) and not parts[0]:
            return parts[1:]
        self.malformed(f"{value[:80]!r} lacks a quotation mark, and was taken as it stands.")
        return plain(value)[0].strip('"'), ""

    def _definition(self, predicate: str, subject: str, value: str) -> None:
        string, rest = self._string(value)
        _, xrefs, qualifiers = references(rest)
        notes = [(XREF, text(xref)) for xref in xrefs]
        self._add(subject, predicate, text(string), notes + self._notes(qualifiers) if qualifiers else notes)

    def _synonym(self, scope: str | None, subject: str, value: str) -> None:
        string, rest = self._string(value)
        words, xrefs, qualifiers = references(rest)
        notes = [(XREF, text(xref)) for xref in xrefs]
        if words and words[0].upper() in SYNONYMS:
            scope = words.pop(0).upper()
        if words:
            scope = scope or self._header.synonym_scopes.get(words[0])
            notes.append((SYNONYM_TYPE, self._ids[words[0]]))
        if qualifiers:
            notes += self._notes(qualifiers)
        self._add(subject, SYNONYMS.get(scope or "", SYNONYMS["RELATED"]), text(string), notes)

    def _xref(self, subject: str, value: str) -> None:
        if '"' in value and (parts := quoted(value)) and parts[0]:
            xref, description, rest = parts
            self._add(subject, XREF, text(xref), [(LABEL, text(description)), *self._notes(plain(rest)[1])])
        else:
            self._text(XREF, subject, value)

    def _declaration(self, parent: str, predicate: str, _: str, value: str) -> None:
        identifier, description, scope = quoted(value) or (plain(value)[0], "", "")
        node = self._ids[identifier]
        self._add(node, TYPE, OWL.AnnotationProperty)
        self._add(node, RDFS.subPropertyOf, parent)
        self._add(node, predicate, text(description))
        if scope.strip() in SYNONYMS:
            self._add(node, OBO_IN_OWL.hasScope, SYNONYMS[scope.strip()])

    def _property_value(self, subject: str, value: str) -> None:
        if parts := quoted(value):
            datatype, qualifiers = plain(parts[2].strip())
            words = [parts[0], parts[1], datatype or "xsd:string"]
        else:
            rest, qualifiers = plain(value)
            words = rest.split()
        match words:
            case [relation, string, "xsd:string"]:
                node = text(string)
            case [relation, string, datatype] if datatype.startswith("xsd:") or URL.match(datatype):
                node = f"{text(string)}^^{self._ids[datatype]}"
            case [relation, string, _] if parts:
                node = text(string)
            case [relation, identifier]:
                node = self._header.relation(identifier)
            case _:
                return self.malformed(f"{value[:80]!r} is not a property and its value, and was left out.")
        return self._add(subject, self._header.relation(relation.rstrip(":")), node, self._notes(qualifiers))

    def _chain(self, subject: str, value: str) -> None:
        links = [self._header.relation(word) for word in plain(value)[0].split()]
        if links:
            chain = self._writer.collection(links if len(links) > 1 else [subject, *links])
            self._add(subject, OWL.propertyChainAxiom, chain)

    def _superclass(self, subject: str, value: str) -> None:
        rest, qualifiers = plain(value)
        words = rest.split()
        if len(words) == 2 and words[0] in self._header.metadata_tags:
            self._property_value(subject, value)
        elif parent := self._expression(words, qualifiers):
            if qualifiers and "gci_relation" in (given := dict(qualifiers)) and "gci_filler" in given:
                # The statement holds only under a condition, such as in one species.
                relation, filler = (
                    self._header.relation(given["gci_relation"]),
                    self._ids[given["gci_filler"]],
                )
                condition = self._writer.restriction(relation, filler)
                subject = self._writer.combination(OWL.intersectionOf, [subject, condition])
            self._add(subject, SUBCLASS_OF, parent, qualifiers and self._notes(qualifiers))

    def _operand(self, kind: str, _: str, value: str) -> None:
        rest, qualifiers = plain(value)
        if member := self._expression(rest.split(), qualifiers):
            self._operands.setdefault(kind, []).append(member)

    def _expression(self, words: list[str], qualifiers: Qualifiers) -> str | None:
        """A class, or the restriction that a relation and a class stand for."""
        if len(words) not in (1, 2):
            self.malformed(f"{' '.join(words)[:80]!r} names no term, and was left out.")
            return None
        self.targets.add(filler := self._ids[words[-1]])
        if len(words) == 1:
            return filler
        relation, given, writer = self._header.relation(words[0]), dict(qualifiers), self._writer
        if given and (
            bounds := [
                writer.cardinality(relation, filler, kind, given[key])
                for key, kind in _CARDINALITIES.items()
                if key in given
            ]
        ):
            return bounds[0] if len(bounds) == 1 else writer.combination(OWL.intersectionOf, bounds)
        if given.get("all_only") == "true" and given.get("all_some") != "true":
            return writer.restriction(relation, filler, OWL.allValuesFrom)
        if words[0] in self._header.class_level:
            return writer.restriction(relation, filler, OWL.hasValue)
        return writer.restriction(relation, filler)
