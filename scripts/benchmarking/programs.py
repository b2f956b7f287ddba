"""What can be measured: pyperformance's programs as sets.tsv lists them, and our own in benchmarks/."""

import csv
from dataclasses import dataclass
from pathlib import Path

from peers import ROOT, SetupError, find_pyperformance

OWN = ROOT / "benchmarks"
HARNESS = OWN / "pyperformance"
CHECKS = HARNESS / "checks"
OWN_SET = "own"
DEFAULT_SETS = ["core", OWN_SET]


@dataclass(frozen=True)
class Entry:
    name: str
    set_name: str
    folder: str = ""
    loops: int = 0

    @property
    def driver(self) -> Path:
        """The program that prints what this benchmark computes."""
        return OWN / f"{self.name}.py" if self.set_name == OWN_SET else CHECKS / f"check_{self.name}.py"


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
    return listed + [Entry(path.stem, OWN_SET) for path in sorted(OWN.glob("*.py"))]


def select(names: list[str], check: bool) -> list[Entry]:
    """Each name is a set or a benchmark. Under --check, a set stands for those of its members that have a driver."""
    entries = catalog()
    selected: list[Entry] = []
    for name in names or DEFAULT_SETS:
        matches = [entry for entry in entries if name in (entry.name, entry.set_name)]
        if not matches:
            known = dict.fromkeys([entry.set_name for entry in entries] + [entry.name for entry in entries])
            raise SetupError(f"no set or benchmark is named {name!r}; choose from {', '.join(known)}")
        usable = [entry for entry in matches if not check or entry.driver.exists()]
        if not usable:
            raise SetupError(f"{name} has no driver in {CHECKS.relative_to(ROOT)}")
        selected += usable
    return list(dict.fromkeys(selected))


def prepare(entry: Entry, pyperformance: Path | None, scale: float, check: bool) -> Program:
    if entry.set_name == OWN_SET:
        return Program(entry.name, [str(entry.driver)], [], prints_result=True)
    folder = find_pyperformance(pyperformance) / entry.folder
    if check:
        return Program(entry.name, [str(entry.driver)], [HARNESS, folder], prints_result=True)
    loops = max(1, round(entry.loops * scale))
    arguments = [str(folder / "run_benchmark.py"), str(loops), "1", entry.name]
    return Program(entry.name, arguments, [HARNESS], prints_result=False)
