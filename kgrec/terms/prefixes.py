"""Between IRIs and CURIEs."""

import re
from collections.abc import Iterable, Mapping

from kgrec.model.errors import InvalidInput
from kgrec.model.vocabulary import OBO

# Widely cited vocabularies whose IRIs don't follow the OBO Foundry's pattern.
_WELL_KNOWN = {
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "mesh": "http://id.nlm.nih.gov/mesh/",
}
_CURIE = re.compile(r"([A-Za-z][\w.-]*):([\w.:+-]+)|([A-Za-z]\w*)_([\w.-]+)", re.ASCII)
_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]\w*)_([\w.:+-]+)", re.ASCII)
_IRI = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:)[^\x00-\x20<>\"{}|^`\\\ud800-\udfff]+")
_NAMESPACE = re.compile(r".*[/#:](?:[A-Za-z]\w*_(?=[^/#]*\d[^/#]*$))?|", re.ASCII)


def namespace(iri: str) -> str:
    """
    >>> namespace("http://purl.obolibrary.org/obo/CL_0000182"), namespace("http://example.org/v#red_wine")
    ('http://purl.obolibrary.org/obo/CL_', 'http://example.org/v#')
    """
    if obo := _OBO_IRI.fullmatch(iri):
        return iri[: obo.start(2)]
    return _NAMESPACE.match(iri)[0]  # type: ignore[index]  # The pattern matches anything.


def prefixes_of(namespaces: Iterable[str], declared: Mapping[str, str]) -> dict[str, str]:
    """The declared prefixes of some namespaces, and the OBO Foundry's, which need no declaration."""
    used = sorted(set(namespaces))
    obo = {found[1]: space for space in used if (found := _OBO_IRI.fullmatch(f"{space}0"))}
    return {prefix: space for prefix, space in declared.items() if prefix and space in used} | obo


class Prefixes:
    """Reads an ID however it is cased, with `:` or `_`; writes it as its ontology does."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        known = {**_WELL_KNOWN, **declared}
        self._exact = known
        self._folded = {prefix.lower(): space for prefix, space in known.items()}
        self._prefix = {space: prefix for prefix, space in known.items()}

    def expand(self, id: str) -> str:
        id = id.strip()
        found = _OBO_IRI.fullmatch(id)
        if not found and _IRI.fullmatch(id):
            return id
        if not (found := found or _CURIE.fullmatch(id)):
            raise InvalidInput(
                f"{id[:200]!r} is not a term ID. Give a CURIE such as UBERON:0002107, or an IRI."
            )
        prefix, local = filter(None, found.groups())
        return (self._exact.get(prefix) or self._folded.get(prefix.lower(), f"{OBO.base}{prefix}_")) + local

    def compress(self, iri: str) -> str:
        if obo := _OBO_IRI.fullmatch(iri):
            return f"{obo[1]}:{obo[2]}"
        space = namespace(iri)
        curie = f"{self._prefix.get(space)}:{iri.removeprefix(space)}"
        return curie if space in self._prefix and _CURIE.fullmatch(curie) else iri
