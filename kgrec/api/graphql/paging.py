"""Relay connections, paged forwards. A cursor names the last item seen, so writes don't shift a page."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import strawberry

from kgrec.model.limits import check_limit

T = TypeVar("T")
Item = TypeVar("Item")


@strawberry.type
class PageInfo:
    has_next_page: bool
    has_previous_page: bool
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class Edge(Generic[T]):
    cursor: str
    node: T


@strawberry.type
class Connection(Generic[T]):
    edges: list[Edge[T]]
    nodes: list[T]
    page_info: PageInfo
    total_count: int


def connection(
    nodes: Sequence[Any], cursors: Sequence[str], total: int, more: bool, after: str | None
) -> Connection[Any]:
    return Connection(
        edges=[Edge(cursor=cursor, node=node) for cursor, node in zip(cursors, nodes, strict=True)],
        nodes=list(nodes),
        page_info=PageInfo(
            has_next_page=more,
            has_previous_page=after is not None,
            start_cursor=cursors[0] if cursors else None,
            end_cursor=cursors[-1] if cursors else None,
        ),
        total_count=total,
    )


def paged(
    items: Sequence[Item],
    cursor: Callable[[Item], str],
    first: int,
    after: str | None,
    node: Callable[[Item], object] = lambda item: item,
) -> Connection[Any]:
    """A page of items that are in the order of their cursors."""
    start = 0 if after is None else bisect_right(items, after, key=cursor)
    page = items[start : start + check_limit(first)]
    return connection(
        list(map(node, page)), list(map(cursor, page)), len(items), start + first < len(items), after
    )
