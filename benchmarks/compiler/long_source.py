"""Compiles generated sources of several lengths, each in a new process, and reports the cost of a line."""

import resource
import subprocess
import sys
import time

SHAPES = {
    "functions": ("", "def f{n}(a, b):\n    if a < {n}:\n        return [b, 'text {n}']\n    return f{n}(a - 1, b)\n"),
    "one class": ("class Wide:\n", "    def method{n}(self):\n        self.field{n} = {n}\n"),
    "one function": ("def long(x):\n", "    try:\n        x = x * {n} + 1\n    except ValueError:\n        x = 0\n"),
    "one module": ("", "name{n} = call(name{n}, key={n})\n"),
}
LENGTHS = 25_000, 50_000, 100_000, 200_000


def measure(shape: str, lines: int) -> str:
    head, part = SHAPES[shape]
    source = head + "".join(part.format(n=n) for n in range(lines // part.count("\n")))
    kilobytes, seconds = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    compile(source, shape, "exec")
    seconds = time.process_time() - seconds
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - kilobytes
    return f"{seconds / lines * 1e6:.1f} µs, {kilobytes / lines:.1f} KB"


def measure_in_new_process(shape: str, lines: int) -> str:
    return subprocess.check_output([sys.executable, __file__, shape, str(lines)], text=True).strip()


if sys.argv[1:]:
    print(measure(sys.argv[1], int(sys.argv[2])))
else:
    print("| lines |", " | ".join(f"{lines:,}" for lines in LENGTHS), "|")
    for shape in SHAPES:
        print(f"| {shape} |", " | ".join(measure_in_new_process(shape, lines) for lines in LENGTHS), "|")
