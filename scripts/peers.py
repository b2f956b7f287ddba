"""Finds other Pythons and pyperformance: from an option, then PATH, then target/peers, installing there if need be."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INSTALLED = ROOT / "target" / "peers"
PYPERFORMANCE = "pyperformance==1.14.0"
PACKAGES = """docutils==0.23.2 jinja2==3.1.6 markdown==3.11.5 networkx==3.6.1 pygments==2.21.1 pyparsing==3.3.4
pytest==9.2.0 pyyaml==6.0.5 sqlparse==0.6.1 sympy==1.14.0""".split()


class SetupError(Exception):
    """Something that a script needs is missing or unusable."""


@dataclass(frozen=True)
class Peer:
    name: str
    title: str
    command: str
    conda_package: str
    version_marker: str


CPYTHON = Peer("cpython", "CPython", "python3.14", "python=3.14", "Python 3.14.")
PYPY = Peer("pypy", "PyPy", "pypy3", "pypy3.9=7.3.16", "PyPy")


def clean_environment() -> dict[str, str]:
    """Inherited PYTHON* variables would change an interpreter's speed and output."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def executable(command: str) -> Path:
    found = shutil.which(command)
    if found is None:
        raise SetupError(f"{command} is not an executable")
    return Path(found).absolute()


def run_setup(command: list[str]) -> None:
    executable(command[0])
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
        raise SetupError(f"this command failed: {' '.join(command)}")


def resolve(peer: Peer, command: Path) -> Path | None:
    """The interpreter behind a command, if it is that peer. A version manager's shim must not be timed with it."""
    probe = "import sys; print(sys.executable); print('Python', sys.version)"
    result = subprocess.run(
        [command, "-c", probe], env=clean_environment(), capture_output=True, text=True, check=False
    )
    path, _, version = result.stdout.partition("\n")
    return Path(path) if peer.version_marker in version else None


def find_peer(peer: Peer, option: str | None) -> Path:
    if option is None:
        on_path = shutil.which(peer.command)
        if on_path and (found := resolve(peer, Path(on_path))):
            return found
        prefix = INSTALLED / peer.name
        option = str(prefix / "bin" / peer.command)
        if not Path(option).exists():
            if shutil.which("micromamba") is None:
                raise SetupError(
                    f"{peer.command} is not on PATH: pass --{peer.name}, or install micromamba to fetch it"
                )
            run_setup(["micromamba", "create", "-y", "-p", str(prefix), "-c", "conda-forge", peer.conda_package])
    found = resolve(peer, executable(option))
    if found is None:
        raise SetupError(f"{option} is not {peer.title} (its version lacks {peer.version_marker!r})")
    return found


def find_pyperformance(option: Path | None) -> Path:
    """The folder of pyperformance's programs, given the folder that pip installed it into."""
    prefix = option or INSTALLED / "pyperformance"
    programs = prefix / "pyperformance" / "data-files" / "benchmarks"
    if option is None and not programs.is_dir():
        run_setup([sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(prefix), PYPERFORMANCE])
    if not programs.is_dir():
        raise SetupError(f"{programs} is not a folder")
    return programs.absolute()


def find_packages() -> Path:
    """The folder that has the packages which the benchmarks use."""
    folder = INSTALLED / "packages"
    if absent := [name for name in PACKAGES if not (folder / f"{name.replace('==', '-')}.dist-info").is_dir()]:
        run_setup([sys.executable, "-m", "pip", "install", "--upgrade", "--target", str(folder), *absent])
    return folder


def find_greenlet(cpython: Path) -> Path:
    """The folder that has the greenlet package, built for that CPython."""
    folder = INSTALLED / "greenlet"
    if not folder.is_dir():
        run_setup([str(cpython), "-m", "pip", "install", "--target", str(folder), "greenlet"])
    return folder
