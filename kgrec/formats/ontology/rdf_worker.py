"""The child process of `rdf`: RDF on standard input, N-Triples to a file, a report on standard output."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, RdfFormat, Triple, parse, serialize

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import is_iri, mend

MAX_MEMORY = 1 << 30
MAX_JSON_LD_MEMORY = 8 << 30  # The other syntaxes stream.


class _Mender:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._iri = lru_cache(1 << 16)(self._mend_iri)

    def triples(self, triples: Iterable[Triple]) -> Iterator[Triple]:
        return filter(None, map(self._triple, triples))

    def _triple(self, triple: Triple) -> Triple | None:
        terms = self._term(triple.subject), self._term(triple.predicate), self._term(triple.object)
        return Triple(*terms) if all(terms) else None

    def _term(self, term: NamedNode | BlankNode | Literal | Triple) -> Any:
        if isinstance(term, NamedNode):
            return self._iri(term.value)
        if isinstance(term, Triple):
            return self._triple(term)
        return self._literal(term) if isinstance(term, Literal) else term

    def _mend_iri(self, value: str) -> NamedNode | None:
        if is_iri(value):
            return NamedNode(value)
        mended = mend(value)
        outcome = f"became <{mended[:200]}>" if mended else "its triples were left out"
        self._faults.add(f"{value[:200]!r} is not a valid IRI, and {outcome}.")
        return NamedNode(mended) if mended else None

    def _literal(self, literal: Literal) -> Literal:
        if (tag := literal.language) is None:
            datatype = self._iri(literal.datatype.value)
            needs_tag = datatype and datatype.value.endswith(("#langString", "#dirLangString"))
            return Literal(literal.value, datatype=None if needs_tag else datatype)
        for language in tag, tag.replace("_", "-"):
            with suppress(ValueError):
                mended = Literal(literal.value, language=language, direction=literal.direction)
                break
        else:
            mended = Literal(literal.value)
        if tag and mended.language != tag.lower():
            outcome = f"became {mended.language!r}" if mended.language else "was dropped"
            self._faults.add(f"{tag[:50]!r} on {literal.value[:80]!r} is not a language tag, and {outcome}.")
        return mended


def convert(syntax: str, mode: str, source: Path, target: Path) -> dict[str, object]:
    faults = Faults(source)
    try:
        parser = parse(
            sys.stdin.buffer,
            getattr(RdfFormat, syntax),
            base_iri=f"file:///{quote(source.name.removesuffix('.gz'), errors='replace')}",
            lenient=mode == "mend",
            rename_blank_nodes=syntax in ("RDF_XML", "JSON_LD"),  # They allow labels that N-Triples doesn't.
        )
        quads: Iterable[Quad] = parser
        if syntax == "N3":  # What a formula quotes is not asserted.
            quads = (quad for quad in parser if isinstance(quad.graph_name, DefaultGraph))
        triples = map(attrgetter("triple"), quads)
        serialize(
            _Mender(faults).triples(triples) if mode == "mend" else triples, target, RdfFormat.N_TRIPLES
        )
    except SyntaxError as error:
        return {"line": error.lineno, "error": re.sub(r"^Parser error .*?: ", "", error.msg)[:300]}
    except (MemoryError, RecursionError):
        return {"line": None, "error": "one value in it is too long or too deep, or a quote is never closed."}
    prefixes = {prefix: iri for prefix, iri in parser.prefixes.items() if is_iri(iri)}
    return {"prefixes": prefixes, "faults": (faults.first, faults.further)}


def limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


if __name__ == "__main__":
    syntax, mode, source, target = sys.argv[1:]
    limit_memory(MAX_JSON_LD_MEMORY if syntax == "JSON_LD" else MAX_MEMORY)
    json.dump(convert(syntax, mode, Path(source), Path(target)), sys.stdout)
