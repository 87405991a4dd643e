"""RDF in any syntax. Oxigraph parses it in a child process, because some files crash its parsers."""

import json
import subprocess
import sys
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kgrec.formats.ontology.chunks import chunks
from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.rdf_xml import checked_xml
from kgrec.formats.ontology.syntax import Syntax
from kgrec.model.errors import InvalidFile, StoreError

_WORKER = f"{__package__}.rdf_worker"


def convert_rdf(source: Path, syntax: Syntax, target: Path, faults: Faults) -> dict[str, str]:
    """A strict parse serves a clean file. Only one that fails it pays for checking term by term."""
    # A strict JSON-LD parser drops what is invalid without a word.
    report = {} if syntax is Syntax.JSON_LD else _parse(source, syntax, target, "strict")
    if not report or "error" in report:
        report = _parse(source, syntax, target, "mend")
    if "error" in report:
        raise InvalidFile.at(source, report["line"], f"this is not valid {syntax}: {report['error']}")
    if not target.stat().st_size:
        raise faults.error(f"read as {syntax}, it holds no triples.")
    faults.first, faults.further = report["faults"]
    return dict(report["prefixes"])


def _parse(source: Path, syntax: Syntax, target: Path, mode: str) -> dict[str, Any]:
    description = f"{'Reading' if mode == 'strict' else 'Checking'} {source.name}"
    prefixes: dict[str, str] = {}
    pieces: Generator[str, None, None] = (
        checked_xml(source, description, prefixes)
        if syntax is Syntax.RDF_XML
        else chunks(source, description)
    )
    command = [sys.executable, "-P", "-m", _WORKER, syntax.name, mode, str(source), str(target)]
    pipe = subprocess.PIPE
    with closing(pieces), subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as child:
        assert child.stdin
        try:
            with suppress(BrokenPipeError), open(child.stdin.fileno(), "wb", closefd=False) as stdin:
                for piece in pieces:
                    stdin.write(piece.encode())
            output, errors = child.communicate()
        finally:
            child.kill()
    if child.returncode == 1:  # Python's own failure, such as a full disk, and so no fault of the file.
        raise StoreError(
            f"{source} could not be converted: {errors.decode(errors='replace').splitlines()[-1]}"
        )
    if child.returncode:
        cause = "it is nested too deeply, or expands to more memory than the parser may use."
        raise InvalidFile.at(source, None, cause)
    report: dict[str, Any] = json.loads(output)
    report["prefixes"] = {key: iri for key, iri in (prefixes | report.get("prefixes", {})).items() if key}
    return report
