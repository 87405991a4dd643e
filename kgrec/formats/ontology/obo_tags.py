"""The triples that each OBO tag stands for."""

from collections.abc import Callable
from functools import partial

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import URL
from kgrec.formats.ontology.obo_header import Header, annotation_property
from kgrec.formats.ontology.obo_logic import Logic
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
    Writer,
)
from kgrec.formats.ontology.stanzas import identifier, plain, quoted, references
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
_FLAGS = {
    "is_anti_symmetric": OBO.IAO_0000427,
    "is_class_level": OBO_IN_OWL.is_class_level,
    "is_cyclic": OBO_IN_OWL.is_cyclic,
    "is_metadata_tag": OBO_IN_OWL.is_metadata_tag,
}


class Tags:
    """`handlers` holds, for each kind of stanza, what writes each of its tags."""

    def __init__(self, header: Header, writer: Writer, faults: Faults) -> None:
        self._header, self._ids, self._faults = header, header.ids, faults
        self._add, self._notes = writer.add, header.notes
        self.logic = logic = Logic(header, writer, self.malformed)
        self.merged: list[tuple[str, str]] = []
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
                "is_a": partial(logic.to_class, SUBCLASS_OF),
                "relationship": logic.relationship,
                "intersection_of": partial(logic.operand, OWL.intersectionOf),
                "union_of": partial(logic.operand, OWL.unionOf),
                "equivalent_to": partial(logic.to_class, OWL.equivalentClass),
                "disjoint_from": partial(logic.to_class, OWL.disjointWith),
            },
            "Typedef": {
                **shared,
                **{tag: partial(self._flag, TYPE, kind) for tag, kind in _CHARACTERISTICS.items()},
                **{tag: partial(self._flag, predicate, TRUE) for tag, predicate in _FLAGS.items()},
                **dict.fromkeys(("is_a", "intersection_of"), partial(self._link, RDFS.subPropertyOf)),
                "union_of": logic.subrelation,
                "disjoint_over": partial(self._link, OBO_IN_OWL.disjoint_over),
                "domain": partial(self._link, RDFS.domain),
                "range": partial(self._link, RDFS.range),
                "inverse_of": partial(self._link, OWL.inverseOf),
                "equivalent_to": partial(self._link, OWL.equivalentProperty),
                "disjoint_from": partial(self._link, OWL.propertyDisjointWith),
                **dict.fromkeys(("transitive_over", "holds_over_chain", "equivalent_to_chain"), logic.chain),
                "expand_expression_to": partial(self._definition, OBO.IAO_0000424),
                "expand_assertion_to": partial(self._definition, OBO.IAO_0000425),
            },
            "Instance": {**shared, "instance_of": partial(self._link, TYPE)},
        }

    def other(self, tag: str, subject: str, value: str) -> None:
        self._text(annotation_property(tag), subject, value)

    def malformed(self, cause: str) -> None:
        self.malformed_line = max(self.malformed_line or 0, self._faults.line or 0)
        self._faults.add(cause)

    def _stray_id(self, subject: str, value: str) -> None:
        raise self._faults.error("this id is in no stanza. Is a [Term] line missing?")

    def _text(self, predicate: str, subject: str, value: str) -> None:
        value, qualifiers = plain(value)
        if value:
            self._add(subject, predicate, text(value), qualifiers and self._notes(qualifiers))

    def _link(self, predicate: str, subject: str, value: str) -> None:
        value, qualifiers = identifier(value)
        if value:
            self._add(
                subject, predicate, self._header.relation(value), qualifiers and self._notes(qualifiers)
            )

    def _flag(self, predicate: str, node: str, subject: str, value: str) -> None:
        value, qualifiers = identifier(value)
        if value.lower() == "true":
            self._add(subject, predicate, node, self._notes(qualifiers))
        elif value.lower() != "false":
            self.malformed(f"{value[:80]!r} is neither true nor false, and was left out.")

    def _alt_id(self, subject: str, value: str) -> None:
        value, qualifiers = identifier(value)
        if value:
            self._add(subject, OBO_IN_OWL.hasAlternativeId, text(value), self._notes(qualifiers))
            self.merged.append((self._ids[value], subject))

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
        name, description, scope = quoted(value) or (plain(value)[0], "", "")
        node = self._ids[name]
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
            case [relation, name]:
                node = self._header.relation(name)
            case _:
                return self.malformed(f"{value[:80]!r} is not a property and its value, and was left out.")
        return self._add(subject, self._header.relation(relation.rstrip(":")), node, self._notes(qualifiers))
