"""Opening a store of either kind, with its journal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgrec.model.errors import InvalidInput, Unavailable
from kgrec.store.embedded import EmbeddedStore
from kgrec.store.journal import Journal
from kgrec.store.protocol import Store
from kgrec.store.remote.address import Address, locate

if TYPE_CHECKING:
    from kgrec.store.remote.store import RemoteStore


class Opened(NamedTuple):
    """`remote` is the store again, if it is on a server."""

    store: Store
    journal: Journal
    remote: RemoteStore | None


def open_store(address: Address, create: bool, base: str | None = None, replica: bool = False) -> Opened:
    where, remote = locate(address), None
    if isinstance(where, Path):
        if replica:
            raise InvalidInput(
                "A replica follows a remote store. Give the URL of its query endpoint as the store."
            )
        store: Store = EmbeddedStore(where, create)
    else:
        from kgrec.store.remote.store import RemoteStore

        try:
            store = remote = RemoteStore(where, create, replica)
        except Unavailable as error:
            raise Unavailable(f"Could not open {where}. {error}") from None
    try:
        journal = Journal(store, base)
    except BaseException:
        store.close()
        raise
    return Opened(store, journal, remote)
