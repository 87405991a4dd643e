"""The child process of `rdf`: RDF on standard input, N-Triples to a file, a report on standard output."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, RdfFormat, Triple, parse, serialize

from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.identifiers import is_iri, mend
from kgrec.formats.ontology.languages import mend_language
from kgrec.model.children import limit_memory

MAX_MEMORY = 1 << 30
MAX_JSON_LD_MEMORY = 8 << 30  # The other syntaxes stream.
MAX_STACK = 1 << 20  # Ends deep JSON-LD early: its cost is the square of its depth.


class _Mender:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._iri = lru_cache(1 << 16)(self._mend_iri)

    def quads(self, quads: Iterable[Quad]) -> Iterator[Quad]:
        for quad in quads:
            if triple := self._triple(quad.triple):
                graph = self._iri(quad.graph_name.value) if isinstance(quad.graph_name, NamedNode) else None
                yield Quad(triple.subject, triple.predicate, triple.object, graph)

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
        language = mend_language(tag, literal.value, self._faults)
        return Literal(literal.value, language=language, direction=literal.direction if language else None)


class _Lines(io.RawIOBase):
    """Standard input, a line at a time, to tell where a parser that names no lines has got to."""

    line = 1
    _ended = False

    def read(self, size: int = -1) -> bytes:
        data = sys.stdin.buffer.readline(size)
        self.line += self._ended
        self._ended = data.endswith(b"\n")
        return data


def convert(syntax: str, mode: str, source: Path, target: Path, keep_graphs: bool) -> dict[str, object]:
    faults = Faults(source)
    graphs: set[str] = set()
    lines = _Lines() if (syntax, mode) == ("RDF_XML", "mend") else None
    try:
        parser = parse(
            cast(IO[bytes], lines) if lines else sys.stdin.buffer,
            getattr(RdfFormat, syntax),
            base_iri=f"file:///{quote(source.name.removesuffix('.gz'), errors='replace')}",
            lenient=mode == "mend",
            rename_blank_nodes=syntax in ("RDF_XML", "JSON_LD"),  # They allow labels that N-Triples doesn't.
        )
        quads: Iterable[Quad] = parser
        if syntax == "N3":  # What a formula quotes is not asserted.
            quads = (quad for quad in parser if isinstance(quad.graph_name, DefaultGraph))
        if mode == "mend":
            quads = _Mender(faults).quads(quads)
        if keep_graphs:
            serialize(_noting(graphs, quads), target, RdfFormat.N_QUADS)
        else:
            serialize(map(attrgetter("triple"), quads), target, RdfFormat.N_TRIPLES)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?: ", "", error.msg)[:300]
        if "LoadDocumentCallback" in cause:
            cause = "its @context is remote, and kgrec fetches none. Put the context into the file"
        return {"line": lines.line if lines else error.lineno, "error": cause.rstrip(".") + "."}
    except OSError as error:
        return {"unwritable": str(error)}
    except (MemoryError, RecursionError):
        return {"line": None, "error": "one value in it is too long or too deep, or a quote is never closed."}
    prefixes = {prefix: iri for prefix, iri in parser.prefixes.items() if is_iri(iri)}
    return {"prefixes": prefixes, "graphs": sorted(graphs), "faults": (faults.first, faults.further)}


def _noting(graphs: set[str], quads: Iterable[Quad]) -> Iterator[Quad]:
    """A graph that has no IRI joins the default one."""
    for quad in quads:
        name = quad.graph_name
        graphs.add(name.value if isinstance(name, NamedNode) else "")
        yield Quad(quad.subject, quad.predicate, quad.object) if isinstance(name, BlankNode) else quad


if __name__ == "__main__":
    syntax, mode, source, target, keep = sys.argv[1:]
    limit_memory(MAX_JSON_LD_MEMORY if syntax == "JSON_LD" else MAX_MEMORY, MAX_STACK)
    json.dump(convert(syntax, mode, Path(source), Path(target), bool(keep)), sys.stdout)
