"""Cross-validation folds."""

import hashlib
from collections.abc import Iterable


def shuffled(names: Iterable[str], seed: object = 0) -> list[str]:
    """Each name once, in an order that depends on the seed and not on the order given."""
    return sorted(
        set(names), key=lambda name: hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest()
    )


def folds(names: Iterable[str], count: int, seed: object = 0) -> dict[str, int]:
    """A fold for each name, as evenly as can be.

    >>> sorted(folds("abcde", 2).values())
    [0, 0, 0, 1, 1]
    """
    return {name: place % count for place, name in enumerate(shuffled(names, seed))}
