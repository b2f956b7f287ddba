"""Records what CPython 3.14 does with each guest test.

NAME.out holds the standard output. NAME.err exists only if the program fails or writes to standard error, and holds
"exit N" and then that text, without the folder's path. Names that start with _ are helper modules.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from peers import CPYTHON, ROOT, SetupError, clean_environment, find_greenlet, find_peer

PROGRAMS = ROOT / "runtime" / "cli" / "tests" / "programs"


def record(cpython: Path, greenlet: Path, program: Path) -> None:
    command = [str(cpython), "-B", "-X", "utf8", program.name]
    environment = clean_environment() | {"PYTHON_COLORS": "0", "PYTHONPATH": str(greenlet)}
    result = subprocess.run(
        command, cwd=program.parent, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    program.with_suffix(".out").write_bytes(result.stdout)
    errors = program.with_suffix(".err")
    if result.returncode != 0 or result.stderr:
        errors.write_bytes(b"exit %d\n" % result.returncode + result.stderr.replace(bytes(program.parent) + b"/", b""))
        print(f"{program.name}: exit {result.returncode}, recorded in {errors.name}")
    else:
        errors.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cpython", metavar="PATH", help="the CPython 3.14 to use")
    options = parser.parse_args()
    try:
        cpython = find_peer(CPYTHON, options.cpython)
        greenlet = find_greenlet(cpython)
    except (SetupError, OSError) as error:
        print(f"expect: {error}", file=sys.stderr)
        return 2
    for program in sorted([*PROGRAMS.glob("[!_]*.py"), *PROGRAMS.glob("once/*.py")]):
        record(cpython, greenlet, program)
    return 0
