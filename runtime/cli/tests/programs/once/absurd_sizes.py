"""Sizes that no machine has room for, with no limit set on the heap."""

import io
import itertools
import os
import struct
from array import array

for source in """
'x' * n; b'x' * n; [0] * n; (0,) * n; bytes(n); bytearray(n); bytearray(b'x') * n; bytearray().resize(n); 1 << n
array('d', [0]) * n; 'x'.center(n); b'x'.zfill(n); f'{1:{n}}'; '%*d' % (n, 1); (1).to_bytes(n); list(range(n))
struct.pack(f'{n}x'); os.urandom(n); itertools.product('a', repeat=n); itertools.combinations_with_replacement('a', n)
io.BufferedReader(io.BytesIO(), n); itertools.tee('a', n)
sorted(range(n)); list(itertools.repeat(0, n))
(file := io.BytesIO()).seek(n) and file.write(b'x'); (file := io.StringIO()).seek(n) and file.write('x')
""".replace("\n", ";").strip(";").split(";"):
    for n in 2**50, 2**60, 2**63 - 1:
        try:
            eval(source)
        except (MemoryError, OverflowError):
            continue
        print("no error from", source, n)
    print(source.strip())
