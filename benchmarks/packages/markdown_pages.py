"""Turns pages with lists, tables, code and inline markup into HTML."""

import hashlib
import sys

import markdown

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
SECTION = """
## Part {0}

Some *stressed* and **strong** words, `code {0}`, a [link](https://example.org/{0} "title") and 3 < 4 & more.
A second line with an ![image](a{0}.png) and an escaped \\* star.

1. first
    - nested _item_ {0}
    - another
2. second

> A quotation
> over two lines.

| name | value |
|---|--:|
| a | {0} |

```python
print({0})
```
"""
digest = hashlib.sha256()
for page in range(100 * SCALE):
    text = "".join(SECTION.format(page + part) for part in range(12))
    digest.update(markdown.markdown(text, extensions=["tables", "fenced_code", "toc"]).encode())
print(digest.hexdigest())
