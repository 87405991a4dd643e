"""What must be known of an OBO file before its first term: the header, and the typedefs at its end."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from kgrec.formats.download import default_name
from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import URL, Identifiers, mend
from kgrec.formats.ontology.owl import Annotation
from kgrec.formats.ontology.stanzas import Qualifiers, Stanza, identifier, plain, quoted, stanzas
from kgrec.model.ntriples import text
from kgrec.model.vocabulary import OBO, OBO_IN_OWL, RDFS

_PART_OF = "BFO:0000050"
_LOGICAL = {
    "cardinality",
    "minCardinality",
    "maxCardinality",
    "all_only",
    "all_some",
    "gci_relation",
    "gci_filler",
}


@dataclass
class Header:
    """`relations` holds the typedefs that take the IRI of a cross-reference: part_of's is BFO:0000050."""

    iri: str
    version_iri: str | None
    prefixes: dict[str, str]
    ids: Identifiers
    default_namespace: str | None
    synonym_scopes: dict[str, str]
    relations: dict[str, str] = field(default_factory=dict)
    metadata_tags: set[str] = field(default_factory=set)
    class_level: set[str] = field(default_factory=set)

    def relation(self, name: str) -> str:
        return self.ids[self.relations.get(name, name)]

    def notes(self, qualifiers: Qualifiers) -> list[Annotation]:
        return [
            (self.ids[key] if ":" in key else annotation_property(key), text(value))
            for key, value in qualifiers
            if key not in _LOGICAL
        ]


def annotation_property(name: str) -> str:
    """For a qualifier, or a tag that has no mapping of its own."""
    namespace = RDFS if name in ("comment", "seeAlso") else OBO_IN_OWL
    return f"<{namespace.base}{quote(name, safe='')}>"


def read_header(source: Path, faults: Faults) -> Header:
    remaining = stanzas(source)
    header = _header(_values(next(remaining)), default_name(str(source)), faults)
    for stanza in remaining:
        if stanza.kind == "Typedef":
            _add_typedef(header, _values(stanza))
    return header


def _values(stanza: Stanza) -> defaultdict[str, list[str]]:
    values = defaultdict(list)
    for line in stanza.body.split("\n"):
        tag, _, rest = line.partition(":")
        if value := (identifier if stanza.kind else plain)(rest.strip())[0].strip():
            values[tag.strip()].append(value)
    return values


def _header(values: defaultdict[str, list[str]], file_name: str, faults: Faults) -> Header:
    name = next(iter(values["ontology"]), file_name)
    short = re.sub(r"\.(obo|owl)$", "", name)
    base = (URL.match(short) and mend(short)) or OBO.base + quote(short, errors="replace")
    iri = (URL.match(name) and mend(name)) or mend(f"{base}.owl") or base
    version_iri = None
    for version in values["data-version"]:
        version_iri = mend(
            version if URL.match(version) else f"{base}/{version}/{base.rpartition('/')[2]}.owl"
        )
    prefixes = {}
    for prefix, *rest in map(str.split, values["idspace"]):
        if rest and (namespace := mend(rest[0])):
            prefixes[prefix] = namespace
        else:
            faults.add(f"the idspace {prefix[:200]!r} has no valid IRI, and was ignored.")
    scopes = {parts[0]: parts[2].strip() for parts in map(quoted, values["synonymtypedef"]) if parts}
    ids = Identifiers(base.partition("#")[0] + "#", prefixes, faults)
    return Header(iri, version_iri, prefixes, ids, next(iter(values["default-namespace"]), None), scopes)


def _add_typedef(header: Header, values: defaultdict[str, list[str]]) -> None:
    def rank(xref: str) -> tuple[bool, bool]:
        prefix = xref.partition(":")[0]
        return prefix not in ("BFO", "RO"), prefix not in header.prefixes

    for name in values["id"]:
        xrefs = [xref.split()[0] for xref in values["xref"] if ":" in xref.split()[0]]
        if name == "part_of":  # Under any other IRI it would no longer be known for what it is.
            xrefs = [xref for xref in xrefs if xref == _PART_OF]
        if xrefs and ":" not in name:
            header.relations[name] = min(xrefs, key=rank)
        if "true" in values["is_metadata_tag"]:
            header.metadata_tags.add(name)
        if "true" in values["is_class_level"]:
            header.class_level.add(name)
