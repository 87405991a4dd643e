"""The child process that runs users' queries on a snapshot. Oxigraph can't cancel one, and some crash it.

Each request is answered by messages that start with a line of JSON: `{}` before a piece of the result, and the
outcome before its last piece.
"""

import codecs
import csv
import io
import json
import os
import re
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import IO, Any, cast

import pyoxigraph as ox

from kgrec.model.children import limit_memory
from kgrec.model.errors import InvalidInput, KgrecError, NotAcceptable
from kgrec.model.vocabulary import PREFIXES
from kgrec.rdf.media import GRAPHS, READ_ONLY, RESULTS, as_xml
from kgrec.rdf.syntax_errors import explained

_PIECE = 1 << 20
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([46][1-9a-fA-F]|[57][0-9aA])")
_SERVICE = re.compile(r"service(\s+silent)?", re.IGNORECASE)
_FROM = re.compile("from", re.IGNORECASE)
_UPDATE = re.compile(
    r"(?:\s|#.*+|(?:prefix|base)[^<]*+<[^>]*+>)*+(?:insert|delete|load|clear|drop|create|add|move|copy|with)\b",
    re.IGNORECASE,
)


class _Output(io.RawIOBase):
    def __init__(self, connection: Connection) -> None:
        self.pending = bytearray()
        self.is_xml = False
        self._connection = connection

    def write(self, data: Any) -> int:
        self.pending += as_xml(bytes(data)) if self.is_xml else data
        if len(self.pending) > _PIECE:
            self.send({})
        return len(data)

    def send(self, outcome: dict[str, str]) -> None:
        self._connection.send_bytes(json.dumps(outcome).encode() + b"\n" + self.pending)
        self.pending.clear()


def _fault(query: str, base: str) -> SyntaxError | None:
    try:
        ox.Store().query(query, base_iri=base, prefixes=PREFIXES)
    except SyntaxError as error:
        return error
    return None


def _misspelt(word: re.Pattern[str], query: str) -> str:
    """Still parses unless the word is a keyword somewhere, rather than in a name, string or comment."""
    return word.sub(lambda found: found[0][0] + "qQ"[found[0][1].isupper()] + found[0][2:], query)


def _dataset(request: dict[str, Any]) -> dict[str, Any]:
    """Refuses SERVICE, which Oxigraph would call. No query that has the keyword is ever given to it."""
    query, base = _ESCAPED_LETTER.sub(lambda found: chr(int(found[1], 16)), request["query"]), request["base"]
    if _SERVICE.search(query) and (fault := _fault(_misspelt(_SERVICE, query), base)):
        # GRAPH has the same grammar, so with that in its place a query that is otherwise sound parses.
        if _fault(_SERVICE.sub("graph", query), base):
            raise fault
        raise InvalidInput("SERVICE is not available: this endpoint calls no other.")
    if request["default"] or request["named"]:
        try:
            default, named = (
                [ox.NamedNode(iri) for iri in set(request[part])] for part in ("default", "named")
            )
        except ValueError as error:
            raise InvalidInput(f"A graph's name is not an IRI: {error}.") from None
        return {"default_graph": default, "named_graphs": named}
    has_from = _FROM.search(query) and _fault(_misspelt(_FROM, _misspelt(_SERVICE, query)), base)
    return {"use_default_graph_as_union": not has_from}


def _answer(store: ox.Store, request: dict[str, Any], output: _Output) -> str:
    result = store.query(request["query"], base_iri=request["base"], prefixes=PREFIXES, **_dataset(request))
    is_graph = isinstance(result, ox.QueryTriples)
    formats, media_type = (GRAPHS, request["graph_type"]) if is_graph else (RESULTS, request["results_type"])
    if media_type is None:
        raise NotAcceptable(f"This query's result comes as {', '.join(formats)}.")
    output.is_xml = media_type.endswith("xml")
    format: Any = (ox.RdfFormat if is_graph else ox.QueryResultsFormat).from_extension(formats[media_type])
    if format == ox.QueryResultsFormat.CSV and isinstance(result, ox.QuerySolutions):
        _write_csv(result, output)
    else:
        result.serialize(cast(IO[bytes], output), format)
    return str(media_type)


def _write_csv(solutions: ox.QuerySolutions, output: _Output) -> None:
    """Oxigraph's own leaves the commas in an IRI unquoted."""
    rows = csv.writer(codecs.getwriter("utf-8")(cast(IO[bytes], output)))
    rows.writerow(variable.value for variable in solutions.variables)
    for solution in solutions:
        rows.writerow(
            term.value if isinstance(term, ox.NamedNode | ox.Literal) else term for term in solution
        )


def serve(connection: Connection) -> None:
    path, store = None, ox.Store()
    while True:
        request, output = json.loads(connection.recv_bytes()), _Output(connection)
        signal.alarm(int(request["timeout"]) + 2)  # Ends a runaway even if the parent has died.
        try:
            if request["snapshot"] != path:
                store, path = ox.Store.read_only(request["snapshot"]), request["snapshot"]
            outcome = {"media_type": _answer(store, request, output)}
        except SyntaxError as error:
            query = request["query"]
            message = READ_ONLY if _UPDATE.match(query) else explained(query, error.msg)
            outcome = {"code": InvalidInput.code, "message": message}
        except KgrecError as error:
            outcome = {"code": error.code, "message": str(error)}
        except OSError as error:
            outcome = {"code": "STORE_ERROR", "message": f"Could not read the store: {error}"}
        except (RuntimeError, ValueError) as error:
            outcome = {"code": InvalidInput.code, "message": f"The query can't be run: {str(error)[:500]}"}
        output.send(outcome)
        signal.alarm(0)


if __name__ == "__main__":
    os.nice(19)
    limit_memory(int(sys.argv[2]))
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
