r"""Saying what is wrong with a query. Oxigraph lists what its grammar tried last, which is seldom the fault.

>>> explained("SELECT * { ?s UBERON:0002107 'a:b' }", "error at 1:28: expected …")[29:]
'at 1:15: the prefix UBERON is not declared. Write obo:UBERON_0002107, or add a PREFIX line.'
>>> explained("PREFIX ex: <urn:x:>\nSELECT * { ?s ex:p '}' # }", "error at 2:27: expected …")
'The query has a syntax error at 2:10: this { is never closed.'
>>> explained("SELECT * { ?s ?p ?o ?x }", "error at 1:24: expected [_]")
"The query has a syntax error at 1:24, in or before 'SELECT * { ?s ?p ?o ?x }'."
"""

import re

from kgrec.model.vocabulary import PREFIXES

_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"'''
    r"""|'''(?:[^'\\]|\\.|'(?!''))*+'''|'(?:[^'\\\n]|\\.)*+'"""
    r"""|<[^<>"{}|^`\\\s]*+>|#[^\n]*+|[?$]\w++|(?P<mark>[{}()\[\]"'])"""
    r"|(?P<declared>(?i:PREFIX)\s++)?(?P<prefix>\w[\w.-]*+)?:(?P<local>(?:[\w:%-]|\\.)*+)|\w++"
)
_CLOSING = {"}": "{", ")": "(", "]": "["}
_CAUSES = {
    "variable that is unbound": "a selected variable is neither aggregated nor in GROUP BY.",
    "IRI parsing failed": "an IRI is not valid.",
}


def explained(query: str, message: str) -> str:
    if fault := _plain_fault(query):
        before = query[: fault[0]].split("\n")
        return f"The query has a syntax error at {len(before)}:{len(before[-1]) + 1}: {fault[1]}"
    if not (place := re.match(r"error at (\d+):(\d+)", message)):
        return f"The query has a syntax error: {message[:200]}"
    if cause := next((cause for sign, cause in _CAUSES.items() if sign in message), None):
        return f"The query has a syntax {place[0]}: {cause}"
    line, column = query.split("\n")[: int(place[1])][-1], int(place[2])
    return f"The query has a syntax {place[0]}, in or before {line[max(0, column - 40) : column].strip()!r}."


def _plain_fault(query: str) -> tuple[int, str] | None:
    """The first undeclared prefix, or unmatched bracket or quote."""
    declared, opened = {*PREFIXES, "_"}, list[re.Match[str]]()
    for token in _TOKEN.finditer(query):
        prefix, mark = token["prefix"] or "", token["mark"]
        if token["declared"]:
            declared.add(prefix)
        elif token["local"] is not None and prefix not in declared:
            is_obo = prefix.isalpha() and token["local"].isdecimal()
            hint = f"Write obo:{prefix}_{token['local']}, or add" if is_obo else "Add"
            return (
                token.start(),
                f"the prefix {prefix[:100] or ':'} is not declared. {hint[:200]} a PREFIX line.",
            )
        elif mark in _CLOSING.values():
            opened.append(token)
        elif mark in _CLOSING and opened:
            if opened[-1][0] != _CLOSING[mark]:
                break
            opened.pop()
        elif mark:
            return token.start(), f"this {mark} has no partner."
    return (opened[-1].start(), f"this {opened[-1][0]} is never closed.") if opened else None
