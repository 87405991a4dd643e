"""Line endings. The rules read one as a line feed, and offsets count it as written."""

import re
from bisect import bisect_left
from collections.abc import Callable

from msgspec.structs import replace

from kgrec.model.mentions import Mention


def with_any_endings(find: Callable[[str], list[Mention]], text: str) -> list[Mention]:
    """What `find` gives for the text with line feeds, placed in the text as it is."""
    if "\r" not in text:
        return find(text)
    shortened = [found.start() - before for before, found in enumerate(re.finditer("\r\n", text))]

    def placed(mention: Mention) -> Mention:
        start, end = (at + bisect_left(shortened, at) for at in (mention.start, mention.end))
        return replace(mention, start=start, end=end, text=text[start:end])

    return list(map(placed, find(text.replace("\r\n", "\n").replace("\r", "\n"))))
