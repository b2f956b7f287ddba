"""Runs the cases of one test module on the Python that is being judged, and logs each as it starts and as it ends.

usage: guest.py MODULE LOG CHOICE

CHOICE is a JSON file: the cases to run, or null for all, and those to leave out
"""

import gc
import importlib
import json
import os
import sys
import unittest
import warnings
from collections.abc import Iterator
from typing import Any


class Logged(unittest.TestResult):
    """A line is written with one system call, so it is there even if the process dies."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.descriptor, self.process = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), os.getpid()

    def log(self, case: str, outcome: str, detail: str = "") -> None:
        if os.getpid() == self.process:
            os.write(self.descriptor, json.dumps([case, outcome, detail[-3000:]]).encode() + b"\n")

    def startTest(self, test: Any) -> None:
        self.log(test.case_name, "started")
        # What earlier cases have dropped must not be finalized in the middle of this one.
        gc.collect()

    def stopTest(self, test: Any) -> None:
        problems = [text for _, text in self.errors + self.failures] + ["passed unexpectedly"] * len(
            self.unexpectedSuccesses
        )
        skips = [reason for skipped, reason in self.skipped if skipped is test]
        self.log(
            test.case_name, "failed" if problems else "skipped" if skips else "passed", "\n".join(problems[:1] + skips)
        )
        self.errors, self.failures, self.skipped, self.unexpectedSuccesses = [], [], [], []

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        if not isinstance(test, unittest.TestCase):
            self.log(str(test), "failed", self.errors.pop()[1])


def flatten(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def adapt_support() -> Any:
    """The tests are those of Python 3.11, and the cases that look at CPython's insides are skipped on every Python."""
    sys.modules.update(dict.fromkeys(["_testcapi", "_testinternalcapi"]))  # type: ignore[arg-type]
    unittest.__path__.append(os.path.join(os.environ["PYTHONPATH"], "unittest_tests"))
    imports: Any = importlib.import_module("test.support.import_helper")
    import_fresh = imports.import_fresh_module
    # `typing` no longer works without its native half.
    imports.import_fresh_module = lambda name, fresh=(), blocked=(), **options: import_fresh(
        name, fresh, [other for other in blocked if other != "_typing"], **options
    )
    support: Any = importlib.import_module("test.support")
    support.check_impl_detail = lambda **guards: support._parse_guards(guards)[1]
    support.has_no_debug_ranges = lambda: False
    support.use_resources, support.verbose = [], 0
    return support


def main(name: str, log: str, choice: str) -> None:
    result, seen = Logged(log), dict[str, int]()
    with open(choice, encoding="utf-8") as file:
        wanted, left_out = (None if names is None else set(names) for names in json.load(file))

    def run(*suites: Any) -> None:
        cases = list(flatten(loader.loadTestsFromTestCase(it) if isinstance(it, type) else it for it in suites))
        for case in cases:
            seen[case.id()] = seen.get(case.id(), 0) + 1
            case.case_name = case.id() + "'" * (seen[case.id()] - 1)
        chosen = {case.case_name for case in cases if wanted is None or case.case_name in wanted} - (left_out or set())
        unittest.TestSuite(case for case in cases if case.case_name in chosen).run(result)

    warnings.simplefilter("ignore")
    adapt_support().run_unittest, loader = run, unittest.defaultTestLoader
    if name == "pathlib":
        vars(importlib.import_module(name)).update(_posix_flavour=None, _windows_flavour=None)
    module = importlib.import_module(f"test.test_{name}")
    getattr(module, "test_main", lambda: run(loader.loadTestsFromModule(module)))()
    result.log("", "finished")


if __name__ == "__main__":
    main(*sys.argv[1:])
