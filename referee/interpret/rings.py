"""The rings in a small directed graph."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def rings_among(steps: Sequence[tuple[Node, Node]]) -> Iterator[list[Node]]:
    """For each step that has a way back, the nodes of the shortest ring through it. None comes twice."""
    onward, found = defaultdict[Node, list[Node]](list), set[frozenset[Node]]()
    for start, end in steps:
        onward[start].append(end)
    for start, end in steps:
        paths = [[end]]
        seen = {end}
        for path in paths:
            if path[-1] == start:
                if frozenset(path) not in found:
                    found.add(frozenset(path))
                    yield path
                break
            paths += [[*path, node] for node in dict.fromkeys(onward[path[-1]]) if node not in seen]
            seen.update(onward[path[-1]])
