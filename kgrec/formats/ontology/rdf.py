"""RDF in any syntax. Oxigraph parses it in a child process, because some files crash its parsers."""

import json
import re
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kgrec.formats.ontology.chunks import chunks
from kgrec.formats.ontology.faults import Faults
from kgrec.formats.ontology.languages import with_mended_languages
from kgrec.formats.ontology.rdf_xml import checked_xml
from kgrec.formats.ontology.syntax import Syntax
from kgrec.model.children import python_module
from kgrec.model.errors import InvalidFile

_WORKER = f"{__package__}.rdf_worker"
# The strict parser passes some of these, which no IRI may hold, in a prefixed name.
_UNCHECKED = re.compile("[\U0001fffe-\U000effff]")


def convert_rdf(
    source: Path, syntax: Syntax, target: Path, faults: Faults, keep_graphs: bool
) -> tuple[dict[str, str], list[str]]:
    """A strict parse serves a clean file. Only one that fails it pays for checking term by term."""
    # A strict JSON-LD parser drops what is invalid without a word.
    report = {} if syntax is Syntax.JSON_LD else _parse(source, syntax, target, "strict", faults, keep_graphs)
    if not report or "error" in report:
        report = _parse(source, syntax, target, "mend", faults, keep_graphs)
    if "error" in report:
        raise InvalidFile.at(source, report["line"], f"it can't be read as {syntax}: {report['error']}")
    if not target.stat().st_size:
        raise faults.error(f"read as {syntax}, it holds no triples.")
    faults.extend(*report["faults"])
    return report["prefixes"], report["graphs"]


def _parse(
    source: Path, syntax: Syntax, target: Path, mode: str, faults: Faults, keep_graphs: bool
) -> dict[str, Any]:
    description = f"{'Reading' if mode == 'strict' else 'Checking'} {source.name}"
    prefixes: dict[str, str] = {}
    if syntax is Syntax.RDF_XML:
        pieces = checked_xml(source, description, prefixes)
    elif syntax is Syntax.JSON_LD or mode == "strict":
        pieces = chunks(source, description)
    else:
        pieces = with_mended_languages(chunks(source, description), faults)
    command = [*python_module(_WORKER), syntax.name, mode, str(source), str(target), "keep" * keep_graphs]
    pipe = subprocess.PIPE
    watch = mode == "strict" and syntax in (Syntax.TRIG, Syntax.N3)
    with closing(pieces), subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as child:
        assert child.stdin
        try:
            with suppress(BrokenPipeError), open(child.stdin.fileno(), "wb", closefd=False) as stdin:
                for piece in pieces:
                    if watch and not piece.isascii() and _UNCHECKED.search(piece):
                        return {}
                    stdin.write(piece.encode())
            output, errors = child.communicate()
        finally:
            child.kill()
    if child.returncode == 1:
        raise faults.error(f"the parser failed: {errors.decode(errors='replace').splitlines()[-1]}")
    if child.returncode:
        raise faults.error("it is nested too deeply, or expands to more memory than the parser may use.")
    report: dict[str, Any] = json.loads(output)
    if "unwritable" in report:
        raise OSError(report["unwritable"])
    report["prefixes"] = {key: iri for key, iri in (prefixes | report.get("prefixes", {})).items() if key}
    return report
