"""Tests of `scripts/retainers`. The judge of dominators is their definition: remove a node, and see what is lost."""

import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from heaps.cli import report
from heaps.dump import TOP, Heap
from heaps.retention import Retention

SCRIPT = Path(__file__).parent.parent / "retainers"
# No later version may stop this from opening.
FIXTURE = Path(__file__).with_name("version-1.jsonl").read_bytes()
REPORT = """\
9 objects, 6,320 bytes

       retained            own  object, and a path to it
          5,320             32  module #1004
                                  globals > module
          4,064          4,016  (Array) #1020, in a chain of 2
                                  globals > module > list > (Array)
          1,200            400  Node #1036, in a chain of 3
                                  globals > module > Node
          1,000          1,000  str #1076
                                  stacks > str
             48             48  bell\\x07 "é" #1028
                                  globals > module > list > (Array) > bell\\x07 "é"

       retained            own     objects  type
          5,320             32           1  module
          4,088             24           1  list
          4,064          4,016           1  (Array)
          1,200          1,200           3  Node
          1,000          1,000           1  str
"""


def run(contents: bytes | None) -> tuple[int, str, str]:
    with tempfile.TemporaryDirectory() as folder:
        if contents is not None:
            Path(folder, "dump").write_bytes(contents)
        command = [sys.executable, "-X", "utf8", str(SCRIPT.resolve()), "--top", "5", "dump"]
        result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return result.returncode, result.stdout, result.stderr


class Command(unittest.TestCase):
    def test_version_1_opens(self) -> None:
        self.assertEqual(run(FIXTURE), (0, REPORT, ""))

    def test_byte_order_mark_and_crlf(self) -> None:
        self.assertEqual(run(b"\xef\xbb\xbf" + FIXTURE.replace(b"\n", b"\r\n") + b"\r\n"), (0, REPORT, ""))

    def test_errors_name_their_cause(self) -> None:
        lines = FIXTURE.splitlines(keepends=True)
        for contents, cause in [
            (None, "can't read it: No such file"),
            (b"", "it is empty"),
            (b"\x7fELF\xff\xfe" * 2000, "it is not a heap dump"),
            (b'{"format":"other","version":1}\n', "it is not a heap dump"),
            (FIXTURE.replace(b'"version":1', b'"version":2'), "it has version 2, which is newer"),
            (FIXTURE.replace(b'"version":1', b'"version":"1"'), "no valid version"),
            (FIXTURE[:-9], "it is truncated in line 16"),
            (b"".join(lines[:-1]), "it is truncated: it refers to the object 1076"),
            (lines[0], "it is truncated: it has no roots"),
            (FIXTURE + lines[-1], "line 17 repeats the id 1076"),
            (FIXTURE.replace(b'"bytes":24', b'"bytes":-24'), "line 10 is neither a root nor an object"),
            (FIXTURE.replace(b"[1020]", b'["1020"]'), "line 10 has an invalid id or size"),
        ]:
            with self.subTest(cause):
                status, output, errors = run(contents)
                self.assertEqual((status, output, errors.count("\n")), (2, "", 1), errors)
                self.assertIn(cause, errors)


def heap_of(types: list[str], referents: list[list[int]]) -> Heap:
    """The first node is the top. Each other has a size of its own."""
    heap = Heap(roots={TOP})
    for node, (name, targets) in enumerate(zip(types, referents, strict=True)):
        heap.add(name, node, node, targets)
    return heap


def reached(heap: Heap, without: int | None) -> set[int]:
    found, pending = set(), [TOP]
    while pending:
        if (node := pending.pop()) not in found and node != without:
            found.add(node)
            pending.extend(heap.referents(node))
    return found


class Analysis(unittest.TestCase):
    def test_random_graphs(self) -> None:
        for seed in range(500):
            rng = random.Random(seed)
            count, degree = rng.randint(2, 40), rng.randint(1, 4)
            edges = [rng.choices(range(1, count), k=rng.randint(1, degree)) for _ in range(count)]
            heap = heap_of(rng.choices("abc", k=count), edges)
            retention, everything = Retention(heap), reached(heap, None)
            lost = {node: everything - reached(heap, node) for node in everything - {TOP}}
            for node, dominated in lost.items():
                self.assertEqual(retention.retained[node], sum(dominated), f"seed {seed}, node {node}")
            totals = retention.by_type()
            self.assertEqual(set(totals), {heap.types[node] for node in lost}, f"seed {seed}")
            for name, total in totals.items():
                instances = [node for node in lost if heap.types[node] == name]
                expected = (len(instances), sum(instances), sum({other for node in instances for other in lost[node]}))
                self.assertEqual((total.count, total.own, total.retained), expected, f"seed {seed}, type {name}")

    def test_a_long_doubly_linked_list_is_one_finding(self) -> None:
        length = 50_000
        links = [[max(node - 1, 1), min(node + 1, length)] for node in range(1, length + 1)]
        lines = list(report(heap_of([""] + ["Link"] * length, [[1], *links]), 1))
        self.assertRegex(lines[2], r"1,250,025,000 +1  Link #1, in a chain of 50,000")

    def test_a_long_path_is_shortened(self) -> None:
        # With two ways to the last node, nothing on either retains it.
        types = ["", *"ab" * 10, *"cd" * 10, "end"]
        referents = [[1, 21], *([node + 1] if node != 20 else [41] for node in range(1, 41)), []]
        heap = heap_of(types, referents)
        heap.sizes[41] = 10_000
        self.assertEqual(list(report(heap, 1))[3].strip(), "a > b > a > b > (13 more) > b > a > b > end")
