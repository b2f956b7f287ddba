"""Runs a suite with fixtures, parameters and some failing assertions, and prints what pytest says about those."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import pytest

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
TESTS = """
import pytest

@pytest.fixture
def numbers():
    yield list(range(10))

@pytest.mark.parametrize("n", range(60))
def test_sum(numbers, n):
    assert sum(numbers) + n == 45 + n

class TestText:
    @pytest.mark.parametrize("word", ["a", "bb", "ccc"])
    def test_upper(self, word):
        assert word.upper().lower() == word

    def test_raises(self):
        with pytest.raises(ValueError, match="invalid"):
            int("x")

def test_fails(numbers):
    assert {"numbers": numbers[:3]} == {"numbers": [0, 1, 3]}
"""
with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as output:
    for number in range(25 * SCALE):
        Path(folder, f"test_{number}.py").write_text(TESTS)
    status = pytest.main(["-q", "-p", "no:cacheprovider", "--rootdir", folder, folder])
lines = output.getvalue().splitlines()
print(int(status), lines[-1].partition(" in ")[0], *sorted({line for line in lines if line.startswith("E ")}), sep="\n")
