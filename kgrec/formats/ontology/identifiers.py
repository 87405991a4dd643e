"""Valid IRIs for what files call things."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgrec.formats.ontology.faults import Faults
from kgrec.model.vocabulary import OBO, PREFIXES

_WELL_KNOWN = {
    **PREFIXES,
    "OBO_REL": "http://www.obofoundry.org/ro/ro.owl#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "foaf": "http://xmlns.com/foaf/0.1/",
}
URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+://|urn:|mailto:")
_FORBIDDEN = re.compile(
    r'[\x00-\x20\x7f-\x9f<>"{}|^`\\\[\]#\ue000-\uf8ff\ufdd0-\ufdef\ufff0-\uffff]|%(?![0-9A-Fa-f]{2})'
)


def is_iri(value: str) -> bool:
    try:
        NamedNode(value)
    except ValueError:
        return False
    return True


def mend(value: str) -> str | None:
    """The IRI with what may not stand in one percent-encoded, or None if that is not enough.

    >>> mend("http://example.org/5% µg#a#b"), mend("no scheme")
    ('http://example.org/5%25%20µg#a%23b', None)
    """
    parts = value.strip().split("#", 1)
    mended = "#".join(_FORBIDDEN.sub(lambda match: quote(match[0]), part) for part in parts)
    return mended if is_iri(mended) else None


class Identifiers(dict[str, str]):
    """Maps each OBO identifier to its IRI in N-Triples syntax. One with no prefix lies in `namespace`."""

    def __init__(self, namespace: str, prefixes: Mapping[str, str], faults: Faults) -> None:
        self.namespace = namespace
        self._prefixes = {**_WELL_KNOWN, **prefixes}
        self._faults = faults

    def __missing__(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if not colon:
            iri = self.namespace + identifier
        elif URL.match(identifier):
            iri = identifier
        else:
            iri = (self._prefixes.get(prefix) or f"{OBO.base}{prefix}_") + local
        if not is_iri(iri):
            iri = mend(iri) or OBO.base + quote(identifier, safe="")
            self._faults.add(f"{identifier[:200]!r} makes no valid IRI, and became <{iri[:200]}>.")
        self[identifier] = node = f"<{iri}>"
        return node
