"""Highlights some of pygments' own source as HTML."""

import hashlib
import sys
from pathlib import Path

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1

digest = hashlib.sha256()
for path in sorted(Path(pygments.__file__).parent.glob("lexers/[a-d]*.py")) * SCALE:
    digest.update(pygments.highlight(path.read_text(encoding="utf-8"), PythonLexer(), HtmlFormatter()).encode())
print(digest.hexdigest())
