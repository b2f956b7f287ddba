"""Turns reStructuredText with sections, tables, footnotes and directives into HTML."""

import hashlib
import sys

from docutils.core import publish_parts

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
SECTION = """
Part {0:04}
=========

Some *stressed* and **strong** words, ``code``, a footnote [#]_ and a `link {0} <https://example.org/{0}>`_.

.. [#] The footnote.

- an item

  1. a nested one
  2. and another

term
    Its definition.

====  =====
name  value
====  =====
a     {0}
====  =====

.. note::

   A directive::

       with a literal block
"""
digest = hashlib.sha256()
for page in range(14 * SCALE):
    text = "".join(SECTION.format(page + part) for part in range(25))
    digest.update(publish_parts(text, writer="html5")["body"].encode())
print(digest.hexdigest())
