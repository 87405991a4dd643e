"""Exporting the whole store, or one graph, in constant memory."""

import gzip
import subprocess
from collections.abc import Generator
from contextlib import closing
from os import PathLike
from pathlib import Path

from kgrec.model import progress
from kgrec.model.children import python_module
from kgrec.model.errors import InvalidInput, StoreError
from kgrec.model.files import replacing
from kgrec.rdf.graphs import Graphs
from kgrec.rdf.media import GRAPHS, as_xml
from kgrec.store.snapshots import Snapshots

_ALIASES = {"xml": "rdf", "owl": "rdf", "json": "jsonld", "nquads": "nq", "ntriples": "nt", "turtle": "ttl"}
_CHUNK = 1 << 18


def export_format(name: str) -> str:
    """
    >>> export_format("OWL")
    'rdf'
    """
    format = _ALIASES.get(name.lower(), name.lower())
    if format not in GRAPHS.values():
        raise InvalidInput(
            f"{name!r} is not an RDF format. Choose from: {', '.join(dict.fromkeys(GRAPHS.values()))}."
        )
    return format


class Exports:
    """N-Quads, TriG and JSON-LD keep the graphs apart, and the other formats merge them."""

    def __init__(self, snapshots: Snapshots, graphs: Graphs) -> None:
        self._snapshots = snapshots
        self._graphs = graphs

    def chunks(self, format: str, graph: str | None = None) -> Generator[bytes, None, None]:
        format, iri = export_format(format), self._graphs.iri(graph) if graph else ""
        snapshot = self._snapshots.current()
        command = [*python_module("kgrec.rdf.export_worker"), str(snapshot.path), format, iri]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, process_group=0
        ) as child:
            assert child.stdout and child.stderr
            try:
                while chunk := child.stdout.read(_CHUNK):
                    yield as_xml(chunk) if format == "rdf" else chunk
                if child.wait():
                    raise StoreError(
                        f"The export failed: {child.stderr.read().decode(errors='replace')[-300:]}"
                    )
            finally:
                child.kill()

    def write(self, file: str | PathLike[str], graph: str | None = None, format: str | None = None) -> None:
        """The file's suffix picks the format, and `.gz` after it compresses."""
        path = Path(file)
        format = export_format(format or Path(path.name.removesuffix(".gz")).suffix[1:])
        with (
            closing(self.chunks(format, graph)) as chunks,
            replacing(path) as raw,
            gzip.GzipFile("", "wb", 3, raw) if path.suffix == ".gz" else raw as target,
            progress.task(f"Writing {path.name}") as advance,
        ):
            for chunk in chunks:
                advance(target.write(chunk))
