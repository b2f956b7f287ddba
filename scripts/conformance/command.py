"""The command line of scripts/conform."""

import argparse
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from peers import CPYTHON, ROOT, SetupError, executable, find_peer, run_setup

from . import suite
from .modules import GROUPS

DESCRIPTION = """Runs the regression tests of CPython 3.11 that CPython 3.14 passes, and prints a table by module.
What went wrong is written to target/conform/failures/MODULE.txt. The status is 1 if a case crashed or hung."""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="such as `list`, or `language` (default: all)")
    parser.add_argument("--sidewinder", help="the command to judge (default: a release build)")
    parser.add_argument("--cpython", help="the command of CPython 3.14")
    parser.add_argument("--jit", default="on", help="the mode to pass to --jit")
    parser.add_argument("--patience", type=float, default=60, help="the seconds after which a case has hung")
    parser.add_argument("--jobs", type=int, default=2, help="how many modules to run at once")
    return parser.parse_args()


def judge(command: list[str], cpython: Path, module: str, patience: float) -> Counter[str]:
    cases = suite.cases_to_count(cpython, module, max(patience, 60))
    outcomes = suite.run(command, module, cases, patience) if cases else {}
    failures = suite.HOME / "failures" / f"{module}.txt"
    failures.parent.mkdir(exist_ok=True)
    reports = (f"== {case}: {it.verdict}\n{it.detail}\n" for case, it in outcomes.items() if it.verdict != "passed")
    failures.write_text("".join(reports), errors="backslashreplace")
    return Counter(outcome.verdict for outcome in outcomes.values()) + Counter(cases=len(cases))


def row(name: str, counts: Counter[str]) -> str:
    share = f"{counts['passed'] / counts['cases']:.1%}" if counts["cases"] else "-"
    return f"| {name} | {counts['cases']} | {counts['passed']} | {share} | {counts['crashed'] + counts['hung']} |"


def main() -> int:
    options = parse()
    # A shell starts a background job with this ignored, which the cases would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        suite.fetch()
        cpython = find_peer(CPYTHON, options.cpython)
        if options.sidewinder is None:
            run_setup(["cargo", "build", "--release", "--quiet"])
        command = [str(executable(options.sidewinder or str(ROOT / "target/release/sidewinder"))), "--jit", options.jit]
    except SetupError as error:
        print(f"conform: {error}", file=sys.stderr)
        return 2
    chosen = [name.removeprefix("test_") for name in options.modules]
    groups = {title: names for title, names in GROUPS.items() if not chosen or title.split()[0] in chosen}
    groups = groups or {"all of these": chosen}
    print("| module | cases | passed | share | crashed or hung |\n|---|--:|--:|--:|--:|")
    broken = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for title, modules in groups.items():
            total: Counter[str] = Counter()
            judged = pool.map(lambda module: judge(command, cpython, module, options.patience), modules)
            for module, counts in zip(modules, judged, strict=True):
                print(row(module, counts), flush=True)
                total += counts
            print(row(f"**{title}**", total), flush=True)
            broken += total["crashed"] + total["hung"]
    return int(broken > 0)
