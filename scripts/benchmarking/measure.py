"""Runs a program on each engine. Engines take turns, so that a noisy spell on the machine falls on all of them."""

import os
from dataclasses import dataclass
from itertools import zip_longest

from benchmarking.process import Failure, Run, run
from benchmarking.programs import Program
from peers import clean_environment


@dataclass(frozen=True)
class Engine:
    title: str
    command: tuple[str, ...]


Row = dict[Engine, Run | Failure]


def run_once(engine: Engine, program: Program, cpu_limit: int) -> Run | Failure:
    # PyPy sizes its nursery from the L3 cache, which on a server costs it up to half its speed.
    environment = clean_environment() | {"PYPY_GC_NURSERY": "4MB"}
    if program.module_path:
        environment["PYTHONPATH"] = os.pathsep.join(map(str, program.module_path))
    return run([*engine.command, *program.arguments], environment, cpu_limit)


def judge(result: Run | Failure, program: Program, expected: Run | Failure | None) -> Run | Failure:
    """A run counts only if it shows that it did the work."""
    if isinstance(result, Failure):
        return result
    if isinstance(expected, Failure):
        return Failure(f"CPython gave no output to compare with ({expected.reason})")
    lines = result.output.splitlines(keepends=True)
    if expected is None:
        reported = any(line.startswith(f"{program.name} ".encode()) for line in lines)
        return result if reported else Failure("the harness reported no round")
    for number, (ours, theirs) in enumerate(zip_longest(lines, expected.output.splitlines(keepends=True)), 1):
        if ours != theirs:
            return Failure(f"line {number} of the output is {ours!r}, but CPython's is {theirs!r}")
    return result


def measure(program: Program, engines: list[Engine], cpython: Engine | None, repeats: int, cpu_limit: int) -> Row:
    """Each engine's fastest time and highest peak, or its first failure. `cpython` judges a printed result."""
    expected = run_once(cpython, program, cpu_limit) if cpython and program.prints_result else None
    row: Row = {}
    for _ in range(repeats):
        for engine in engines:
            best = row.get(engine)
            if isinstance(best, Failure):
                continue
            if expected and engine == cpython and best is None:
                row[engine] = expected
                continue
            result = judge(run_once(engine, program, cpu_limit), program, expected)
            if best and isinstance(result, Run):
                result = Run(min(best.seconds, result.seconds), max(best.peak_mb, result.peak_mb), result.output)
            row[engine] = result
    return row
