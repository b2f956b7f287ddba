"""Highlights some of pygments' own source as HTML."""

import hashlib
from pathlib import Path

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

digest = hashlib.sha256()
for path in sorted(Path(pygments.__file__).parent.glob("lexers/[a-d]*.py")):
    digest.update(pygments.highlight(path.read_text(encoding="utf-8"), PythonLexer(), HtmlFormatter()).encode())
print(digest.hexdigest())
