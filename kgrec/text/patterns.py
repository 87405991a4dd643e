"""Users' regular expressions are in the syntax of RE2, which takes linear time."""

import re2


def is_pattern(pattern: str) -> bool:
    """
    >>> is_pattern("^[0-9]+$"), is_pattern("(?=a)b")
    (True, False)
    """
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error:
        return False
    return True
