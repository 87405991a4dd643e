"""The IRIs that a store gives to what it holds."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote, unquote

from msgspec.json import encode

from kgrec.model.errors import InvalidInput

DEFAULT_BASE = "http://localhost:8000/"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_BASE = re.compile(r"https?://[A-Za-z0-9.-]+(:[0-9]+)?/([\w.~-]+/)*", re.ASCII)


def check_name(kind: str, name: str) -> str:
    """Names of ontologies, templates and graphs appear unescaped in IRIs."""
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f"{name[:200]!r} can't name {kind}. Use up to 100 letters, digits, '_', '-' and '.', "
            "starting with a letter or digit."
        )
    return name


def check_base(base: str) -> str:
    folder = base.removesuffix("/") + "/"
    if not _BASE.fullmatch(folder):
        raise InvalidInput(f"{base!r} can't be a base IRI. Use one like https://example.org/metadata/.")
    return folder


def digest(*parts: object) -> str:
    """A short identifier that depends on the parts alone."""
    return blake2b(encode(parts), digest_size=10).hexdigest()


@dataclass(frozen=True, slots=True)
class Iris:
    base: str

    def ontology(self, name: str) -> str:
        return f"{self.base}ontology/{name}"

    def template(self, name: str) -> str:
        """The template, and the graph that holds it with its records."""
        return f"{self.base}template/{name}"

    def graph(self, name: str) -> str:
        return f"{self.base}graph/{name}"

    def study(self, study: str) -> str:
        return f"{self.base}study/{segment(study)}"

    def record(self, template: str, id: str) -> str:
        return f"{self.base}{template}/record/{segment(id)}"

    def field(self, template: str, field: str) -> str:
        return f"{self.base}{template}/field/{_xml_name(field)}"

    def value(self, template: str, field: str, text: str, given: str | None) -> str:
        return f"{self.base}{template}/value/{digest(field, text, given)}"


def last_segment(iri: str) -> str:
    """The name or ID that one of the IRIs above ends in."""
    return unquote(iri.rpartition("/")[2])


def segment(id: str) -> str:
    """Any text as one segment of a path."""
    if id.isascii() and id.isalnum():
        return id
    return id.replace(".", "%2E") if id in (".", "..") else quote(id, safe="")


@lru_cache(maxsize=10_000)
def _xml_name(field: str) -> str:
    """Fields are predicates, which RDF/XML can write only if they end in an XML name.

    >>> _xml_name("cell_type"), _xml_name("dose (mg)"), _xml_name("2019")
    ('cell_type', 'dose-20-28mg-29', '_2019')
    """
    name = re.sub(rb"\W", lambda found: b"-%02X" % found[0][0], field.encode()).decode()
    return name if name[:1].isalpha() else f"_{name}"
