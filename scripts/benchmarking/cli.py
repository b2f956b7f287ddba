"""Measures Sidewinder against CPython and PyPy.

Times are user plus system seconds of the whole process, the best of the repeats. "A vs B" is how many times faster A
is than B. Our own programs must print what CPython prints. Exits with 1 if Sidewinder fails one, and 2 if set-up fails.
"""

import argparse
import math
import sys
from pathlib import Path

from benchmarking import chart, programs, report
from benchmarking.measure import Engine, Row, measure
from benchmarking.process import Failure
from peers import CPYTHON, PYPY, ROOT, SetupError, executable, find_peer, run_setup

PEERS = {peer.name: peer for peer in (CPYTHON, PYPY)}


def peer_names(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if unknown := [name for name in names if name not in PEERS]:
        raise argparse.ArgumentTypeError(f"no peer is named {unknown[0]!r}; choose from {', '.join(PEERS)}, or none")
    return list(dict.fromkeys(names))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    sets = "core, library, warm-up, own, recursion, kernels, cliffs, packages, startup"
    add("names", nargs="*", metavar="NAME", help=f"a benchmark, all, or a set: {sets} (default: core own)")
    add("--chart", type=Path, metavar="FILE", help="draw the speeds there, as SVG")
    add("--check", action="store_true", help="compare what the programs compute with CPython's, and time nothing")
    add("--jit-off", action="store_true", help="also run the core set and the cliffs with --jit off")
    add("--peers", type=peer_names, default=list(PEERS), metavar="LIST", help="cpython,pypy (default), one, or none")
    add("--scale", type=float, default=1.0, metavar="X", help="multiply the work, where a program has a size")
    add("--repeats", type=int, default=3, metavar="N", help="runs on each engine (default: %(default)s)")
    add("--cpu-limit", type=int, default=300, metavar="SECONDS", help="kill a longer run (default: %(default)s)")
    add("--sidewinder", metavar="PATH", help="use this binary instead of building target/release/sidewinder")
    add("--cpython", metavar="PATH", help="the CPython 3.14 to use")
    add("--pypy", metavar="PATH", help="the PyPy to use")
    add("--pyperformance", type=Path, metavar="DIR", help="where pip --target installed pyperformance")
    options = parser.parse_intermixed_args()
    for name in ("scale", "repeats", "cpu_limit"):
        if not 0 < getattr(options, name) < math.inf:
            parser.error(f"--{name.replace('_', '-')} must be a positive number")
    return options


def sidewinder_engines(options: argparse.Namespace) -> list[Engine]:
    if options.sidewinder is None:
        run_setup(["cargo", "build", "--release", "--bin", "sidewinder", "--target-dir", str(ROOT / "target")])
    binary = str(executable(options.sidewinder or str(ROOT / "target" / "release" / "sidewinder")))
    interpreter = [Engine("JIT off", (binary, "--jit", "off"))] if options.jit_off else []
    return [Engine("Sidewinder", (binary,)), *interpreter]


def peer_engine(name: str, options: argparse.Namespace) -> Engine:
    return Engine(PEERS[name].title, (str(find_peer(PEERS[name], getattr(options, name))),))


def rust_engine() -> Engine:
    binary = ROOT / "target" / "kernels"
    run_setup(["rustc", "-O", "--edition", "2024", "-o", str(binary), str(programs.OWN_SETS["kernels"] / "kernels.rs")])
    return Engine("rustc -O", (str(binary),))


def bench(options: argparse.Namespace) -> int:
    entries = programs.select(options.names, options.check)
    ours = sidewinder_engines(options)
    peers = [] if options.check else [peer_engine(name, options) for name in options.peers]
    repeats = 1 if options.check else options.repeats
    tables: dict[str, dict[str, Row]] = {}
    for number, entry in enumerate(entries, 1):
        print(f"[{number}/{len(entries)}] {entry.name}", file=sys.stderr)
        program = programs.prepare(entry, options.pyperformance, options.scale, options.check)
        cpython = peer_engine(CPYTHON.name, options) if program.prints_result else None
        needs_new_python = entry.set_name in programs.SETS_WITH_PACKAGES
        engines = ours + [peer for peer in peers if peer.title != PYPY.title or not needs_new_python]
        if entry.set_name == "kernels" and not options.check:
            engines = [ours[0], rust_engine(), *(peer for peer in peers if peer.title == PYPY.title)]
        elif entry.set_name not in programs.SETS_WITH_JIT_OFF:
            engines = [engine for engine in engines if engine not in ours[1:] or options.check]
        row = measure(program, engines, cpython, repeats, options.cpu_limit)
        tables.setdefault(entry.set_name, {})[entry.name] = row
    for name, rows in tables.items():
        print(f"## {name}\n", report.checks(rows, ours) if options.check else report.speeds(rows, ours), "", sep="\n")
    if options.chart and not options.check:
        options.chart.write_text(chart.draw(tables, ours[0], peers), encoding="utf-8")
    failures = [line for rows in tables.values() for line in report.failures(rows)]
    print(*failures, sep="\n", end="\n" * bool(failures))
    results = (row.get(engine) for rows in tables.values() for row in rows.values() for engine in ours)
    return int(any(isinstance(result, Failure) for result in results))


def main() -> int:
    try:
        return bench(parse_options())
    except (SetupError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
