"""Shows what retains the most memory in a dump that `sidewinder --heap-dump FILE` has written.

An object retains all that would be freed with it. A chain of objects that retain much the same is shown once.
"""

import argparse
import io
import signal
import sys
from array import array
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from heaps.dump import TOP, DumpError, Heap, load
from heaps.retention import Retention, shortest_paths

# At each end of a long path.
STEPS_SHOWN = 4


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe_path(heap: Heap, before: "array[int]", node: int) -> str:
    names = []
    while node != TOP:
        names.append(heap.types[node])
        node = before[node]
    runs = [(name, len(list(run))) for name, run in groupby(reversed(names))]
    if len(runs) > 2 * STEPS_SHOWN + 1:
        runs[STEPS_SHOWN:-STEPS_SHOWN] = [(f"({sum(n for _, n in runs[STEPS_SHOWN:-STEPS_SHOWN]):,} more)", 1)]
    return " > ".join(printable(name) + (f" x{count:,}" if count > 1 else "") for name, count in runs)


def report(heap: Heap, rows: int) -> Iterator[str]:
    retention, before = Retention(heap), shortest_paths(heap)
    yield f"{len(retention.order) - len(heap.roots):,} objects, {retention.retained[TOP]:,} bytes"
    if unreached := len(heap) - len(retention.order):
        yield f"left out, since no root leads to them: {unreached:,} objects"

    yield f"\n{'retained':>15}{'own':>15}  object, and a path to it"
    for chain in retention.largest(rows):
        node = chain.subject
        name = f"{printable(heap.types[node])} #{heap.ids[node]}"
        others = f", in a chain of {chain.length:,}" if chain.length > 1 else ""
        yield f"{retention.retained[node]:>15,}{heap.sizes[node]:>15,}  {name}{others}"
        yield f"{'':>34}{describe_path(heap, before, node)}"

    yield f"\n{'retained':>15}{'own':>15}{'objects':>12}  type"
    totals = sorted(retention.by_type().items(), key=lambda entry: (-entry[1].retained, entry[0]))
    for name, total in totals[:rows]:
        yield f"{total.retained:>15,}{total.own:>15,}{total.count:>12,}  {printable(name)}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/retainers", description=__doc__)
    parser.add_argument("dump", type=Path, metavar="DUMP")
    parser.add_argument("--top", type=int, default=15, metavar="N", help="the rows in each table (default: 15)")
    arguments = parser.parse_args()
    if arguments.top < 1:
        parser.error(f"--top takes a positive number, not {arguments.top}")
    try:
        heap = load(arguments.dump)
    except DumpError as error:
        print(f"retainers: {printable(str(arguments.dump))}: {error}", file=sys.stderr)
        return 2
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print("\n".join(report(heap, arguments.top)))
    return 0
