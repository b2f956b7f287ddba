"""What can be measured: pyperformance's programs as sets.tsv lists them, our own in benchmarks/, and starting up."""

import csv
from dataclasses import dataclass
from pathlib import Path

from peers import ROOT, SetupError, find_packages, find_pyperformance

OWN = ROOT / "benchmarks"
HARNESS = OWN / "pyperformance"
CHECKS = HARNESS / "checks"
OWN_SETS = {"own": OWN} | {name: OWN / name for name in ("recursion", "kernels", "cliffs", "packages")}
STARTUP = {"nothing": "pass", "four_modules": "import re, json, dataclasses, argparse", "import_sympy": "import sympy"}
# The packages need a newer Python than PyPy's.
SETS_WITH_PACKAGES = {"packages", "startup"}
# Their programs take a whole number, which multiplies their work.
SETS_WITH_SIZES = {"cliffs", "packages"}
SETS_WITH_JIT_OFF = {"core", "cliffs"}
WARM_UP_SCALE = 0.1
DEFAULT_SETS = ["core", "own"]


@dataclass(frozen=True)
class Entry:
    name: str
    set_name: str
    folder: str = ""
    """Of a program of pyperformance's."""
    loops: float = 0

    @property
    def driver(self) -> Path:
        """The program that prints what this benchmark computes."""
        if self.set_name in OWN_SETS:
            return OWN_SETS[self.set_name] / f"{self.name}.py"
        return CHECKS / f"check_{self.name}.py"


@dataclass(frozen=True)
class Program:
    name: str
    arguments: list[str]
    module_path: list[Path]
    prints_result: bool
    """Otherwise it prints its name and a time."""


def catalog() -> list[Entry]:
    with (HARNESS / "sets.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    listed = [Entry(row["name"], row["set"], row["folder"], int(row["loops"])) for row in rows]
    short = [Entry(it.name, "warm-up", it.folder, it.loops * WARM_UP_SCALE) for it in listed if it.set_name == "core"]
    own = [Entry(path.stem, name) for name, folder in OWN_SETS.items() for path in sorted(folder.glob("*.py"))]
    return [*listed, *short, *own, *(Entry(name, "startup") for name in STARTUP)]


def select(names: list[str], check: bool) -> list[Entry]:
    """Each name is a set, a benchmark or `all`. Under --check, a set stands for its members that have a driver."""
    entries = catalog()
    selected: list[Entry] = []
    for name in names or DEFAULT_SETS:
        matches = [entry for entry in entries if name in (entry.set_name, "all")]
        matches = matches or [entry for entry in entries if entry.name == name][:1]
        if not matches:
            known = dict.fromkeys([entry.set_name for entry in entries] + [entry.name for entry in entries])
            raise SetupError(f"no set or benchmark is named {name!r}; choose from {', '.join(known)}")
        usable = [entry for entry in matches if not check or entry.driver.exists()]
        if not usable:
            raise SetupError(f"{name} has no driver in {CHECKS.relative_to(ROOT)}")
        selected += usable
    return list(dict.fromkeys(selected))


def prepare(entry: Entry, pyperformance: Path | None, scale: float, check: bool) -> Program:
    if not entry.folder:
        arguments = ["-c", STARTUP[entry.name]] if entry.set_name == "startup" else [str(entry.driver)]
        arguments += [str(max(1, round(scale)))] if entry.set_name in SETS_WITH_SIZES else []
        packages = [find_packages()] if entry.set_name in SETS_WITH_PACKAGES else []
        return Program(entry.name, arguments, packages, prints_result=True)
    folder = find_pyperformance(pyperformance) / entry.folder
    if check:
        return Program(entry.name, [str(entry.driver)], [HARNESS, folder], prints_result=True)
    loops = max(1, round(entry.loops * scale))
    arguments = [str(folder / "run_benchmark.py"), str(loops), "1", entry.name]
    return Program(entry.name, arguments, [HARNESS], prints_result=False)
