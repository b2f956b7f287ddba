"""Runs one process and takes its whole CPU time and peak memory from the kernel."""

import ctypes
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36

# Linux counts the memory a process had before exec in its peak, so a child of this script would never appear smaller
# than this script. A small shell forks it instead, and it waits to start until the shell has left it to us.
LAUNCHER = """
ulimit -t "$1"; out=$2 err=$3; shift 3
exec 3<&0
(read -r _ <&3; exec "$@" 3<&-) >"$out" 2>"$err" &
echo $!
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: bytes


@dataclass(frozen=True)
class Failure:
    reason: str


def run(command: list[str], environment: dict[str, str], cpu_limit: int) -> Run | Failure:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt the measured process")
    with tempfile.TemporaryDirectory() as folder:
        output, errors = Path(folder, "stdout"), Path(folder, "stderr")
        launch = ["/bin/sh", "-c", LAUNCHER, "sh", str(cpu_limit), str(output), str(errors), *command]
        with subprocess.Popen(launch, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
            assert shell.stdout is not None
            pid = int(shell.stdout.readline())
            shell.wait()
        try:
            _, status, usage = os.wait4(pid, 0)
        except KeyboardInterrupt:
            os.kill(pid, signal.SIGKILL)  # A shell's background job ignores the interrupt.
            raise
        seconds = usage.ru_utime + usage.ru_stime
        code = os.waitstatus_to_exitcode(status)
        if code == 0:
            return Run(seconds, usage.ru_maxrss / 1024, output.read_bytes())
        ending = f"exit {code}" if code > 0 else f"{signal.strsignal(-code)} after {seconds:.1f} s of CPU time"
        last_line = errors.read_text(errors="replace").strip().splitlines()[-1:]
        return Failure(": ".join([ending, *last_line]))
