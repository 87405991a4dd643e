r"""Blank nodes are IRIs on the server, since no request could refer to one that another request sent.

>>> sent = skolemised(b'_:a <urn:p> "_:b \\" _:c" .\n')
>>> sent
b'<urn:kgrec:blank:a> <urn:p> "_:b \\" _:c" .\n'
>>> restored(sent)
b'_:a <urn:p> "_:b \\" _:c" .\n'
"""

import re

from kgrec.model.vocabulary import KGREC

_PREFIX = f"<{KGREC.base}blank:".encode()
_TEXT = rb'"(?:[^"\\]|\\.)*+"'
_BLANK = re.compile(_TEXT + rb"|(?<!\S)_:(\S+)")
_SKOLEM = re.compile(_TEXT + rb"|%b([^>]+)>" % _PREFIX)


def skolemised(triples: bytes) -> bytes:
    if b"_:" not in triples:
        return triples
    return _BLANK.sub(lambda found: b"%b%b>" % (_PREFIX, found[1]) if found[1] else found[0], triples)


def restored(triples: bytes) -> bytes:
    if _PREFIX not in triples:
        return triples
    return _SKOLEM.sub(lambda found: b"_:" + found[1] if found[1] else found[0], triples)
