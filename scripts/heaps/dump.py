"""Reads a heap dump. Invariant: each kind of root is a node, below TOP, and every edge leads to a node."""

import json
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

FORMAT = "sidewinder-heap"
VERSION = 1
TOP = 0
# A file that is no dump may have no line breaks.
MAX_HEADER_LENGTH = 4096


class DumpError(Exception):
    pass


def numbers(initial: Iterable[int] = ()) -> "array[int]":
    """A fifth of the memory of a list."""
    return array("q", initial)


@dataclass
class Heap:
    """Each array has an entry for each node. What a node refers to lies in `edges`, from its start to the next's."""

    types: list[str] = field(default_factory=list)
    ids: "array[int]" = field(default_factory=numbers)
    sizes: "array[int]" = field(default_factory=numbers)
    starts: "array[int]" = field(default_factory=lambda: numbers([0]))
    edges: "array[int]" = field(default_factory=numbers)
    # TOP, and the kinds of root.
    roots: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.types)

    def add(self, type_name: str, identity: int, size: int, referents: Iterable[int]) -> None:
        self.types.append(type_name)
        self.ids.append(identity)
        self.sizes.append(size)
        self.edges.extend(referents)
        self.starts.append(len(self.edges))

    def referents(self, node: int) -> "array[int]":
        return self.edges[self.starts[node] : self.starts[node + 1]]


def load(path: Path) -> Heap:
    try:
        with path.open("rb") as file:
            check_header(file.readline(MAX_HEADER_LENGTH))
            return read_nodes(file)
    except OSError as error:
        raise DumpError(f"can't read it: {error.strerror}") from error


def parse(line: bytes) -> Any:
    """None unless it is JSON."""
    try:
        return json.loads(line.decode())
    except (ValueError, RecursionError):
        return None


def check_header(line: bytes) -> None:
    if not line:
        raise DumpError("it is empty; the program may have ended before it wrote the dump")
    header = parse(line.removeprefix(b"\xef\xbb\xbf"))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise DumpError("it is not a heap dump; `sidewinder --heap-dump FILE` writes one")
    version = header.get("version")
    if type(version) is not int or version < 1:
        raise DumpError("its first line has no valid version")
    if version > VERSION:
        raise DumpError(f"it has version {version}, which is newer than this script's {VERSION}")


def read_nodes(file: BinaryIO) -> Heap:
    heap, names, nodes = Heap(roots={TOP}), dict[str, str](), dict[int, int]()
    heap.add("", 0, 0, [])
    for number, line in enumerate(file, start=2):
        if line.isspace():
            continue
        match parse(line):
            case {"id": int(identity), "type": str(name), "bytes": int(size), "refs": list(refs)} if size >= 0:
                if nodes.setdefault(identity, len(heap)) != len(heap):
                    raise DumpError(f"line {number} repeats the id {identity}")
            case {"root": str(name), "refs": list(refs)}:
                identity = size = 0
                heap.roots.add(len(heap))
            case None if not line.endswith(b"\n"):
                raise DumpError(f"it is truncated in line {number}")
            case _:
                raise DumpError(f"line {number} is neither a root nor an object")
        try:
            heap.add(names.setdefault(name, name), identity, size, refs)
        except (TypeError, OverflowError) as error:
            raise DumpError(f"line {number} has an invalid id or size") from error
    if sum(heap.sizes) >= 1 << 63:
        raise DumpError("its sizes add up to more than any heap holds")
    link(heap, nodes)
    return heap


def link(heap: Heap, nodes: dict[int, int]) -> None:
    """Turns the ids among the edges into nodes, and gives TOP its edges."""
    kinds = sorted(heap.roots - {TOP})
    if not kinds:
        raise DumpError("it is truncated: it has no roots")
    try:
        heap.edges = numbers(kinds) + numbers(map(nodes.__getitem__, heap.edges))
    except KeyError as error:
        raise DumpError(f"it is truncated: it refers to the object {error}, which has no line") from error
    heap.starts = numbers(start + len(kinds) for start in heap.starts)
    heap.starts[TOP] = 0
