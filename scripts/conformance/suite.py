"""Fetches CPython's regression tests, and runs one module of them so that a crash or a hang loses only its own case."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from peers import ROOT, SetupError, clean_environment, executable

HOME = ROOT / "target" / "conform"
SUITE = HOME / "suite"
# A few cases pass or fail by the order of a set.
ENVIRONMENT = {"PYTHONPATH": str(SUITE), "PYTHONHASHSEED": "1"}
PACKAGES = ["libpython3.11-testsuite", "libpython3.11-stdlib"]
# The tests import these, and Python 3.14 no longer has them.
REMOVED_HELPERS = ["_compression.py", "asynchat.py", "asyncore.py", "smtpd.py"]
GUEST = Path(__file__).with_name("guest.py")
# Without these changes a whole file could not be imported. Python 3.14 binds no `__annotations__` in a module, and the
# Japanese encodings are optional.
EDITS = [
    ("ann_module.py", "\n__annotations__[", "\n__annotations__ = {}; __annotations__["),
    ("test_zipfile.py", "\\n\".encode('shift_jis')", '\\n".encode()'),
]


@dataclass(frozen=True)
class Outcome:
    verdict: str  # passed, failed, skipped, crashed or hung
    detail: str


def fetch() -> None:
    if SUITE.is_dir():
        return
    HOME.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as name:
        folder = Path(name)
        if subprocess.run([executable("apt-get"), "download", *PACKAGES], cwd=folder, check=False).returncode != 0:
            raise SetupError(f"apt-get could not download {' and '.join(PACKAGES)}; try `apt-get update`")
        for package in folder.glob("*.deb"):
            subprocess.run([executable("dpkg"), "-x", package, folder / "all"], check=True)
        library = folder / "all/usr/lib/python3.11"
        shutil.copytree(library / "test", folder / "suite/test", ignore_dangling_symlinks=True)
        shutil.copytree(library / "unittest/test", folder / "suite/unittest_tests/test")
        for helper in REMOVED_HELPERS:
            (folder / "suite" / helper).write_text((library / helper).read_text().replace("(3, 12)", "(4, 0)"))
        for file, old, new in EDITS:
            path = folder / "suite/test" / file
            path.write_text(path.read_text().replace(old, new))
        (folder / "suite").rename(SUITE)


def run_once(command: list[str], module: str, choice: str, patience: float) -> tuple[dict[str, Outcome], bool]:
    """With whether it is worth running those that are left. It has hung if it logs nothing for `patience` seconds."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        log, listing, output, scratch = (Path(name) / part for part in ("log", "cases", "output", "scratch"))
        log.touch()
        scratch.mkdir()
        listing.write_text(choice)
        with output.open("wb") as sink:
            process = subprocess.Popen(
                [*command, "-P", str(GUEST), module, str(log), str(listing)],
                cwd=scratch,
                env={**clean_environment(), **ENVIRONMENT, "TMPDIR": str(scratch), "HOME": str(scratch)},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                start_new_session=True,
            )
        while process.poll() is None and time.time() - log.stat().st_mtime < patience:
            time.sleep(0.05)
        ending = Outcome("hung" if process.poll() is None else "crashed", output.read_text(errors="replace")[-3000:])
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        process.wait()
        entries = [json.loads(line) for line in log.read_text().splitlines()]
    outcomes = {case: ending if verdict == "started" else Outcome(verdict, detail) for case, verdict, detail in entries}
    if outcomes.pop("", None) is None and ending not in outcomes.values():
        is_error = process.returncode == 1
        return {
            **outcomes,
            f"test.test_{module} outside a case": Outcome("failed", ending.detail) if is_error else ending,
        }, False
    return outcomes, ending in outcomes.values()


def run(command: list[str], module: str, cases: list[str] | None, patience: float) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    while True:
        more, was_cut_short = run_once(command, module, json.dumps([cases, list(outcomes)]), patience)
        outcomes |= more
        if not was_cut_short:
            return outcomes


def cases_to_count(cpython: Path, module: str, patience: float) -> list[str]:
    """Those that CPython 3.14 passes."""
    path = HOME / "passing" / f"{module}.json"
    if not path.exists():
        outcomes = run([str(cpython)], module, None, patience)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps([case for case, outcome in outcomes.items() if outcome.verdict == "passed"]))
    cases: list[str] = json.loads(path.read_text())
    return cases
