import _pickle

shared = [1.5, "é\ud800"]
cycle = ([], shared, shared)
cycle[0].append(cycle)
plain = [None, True, -1, 300, 2**40, -(2**70), "a\n", (), (1, 2, 3, 4), {"k": [2]}, cycle]
for protocol in 0, 2, 4:
    pickled = _pickle.dumps(plain, protocol)
    copy = _pickle.loads(pickled)
    print(pickled, ascii(copy), copy[-1][1] is copy[-1][2], copy[-1][0][0] is copy[-1])

buffers = []
pickled = _pickle.dumps([b"a", bytearray(b"b"), {1}, _pickle.PickleBuffer(b"c")], 5, buffer_callback=buffers.append)
*inside, outside = _pickle.loads(pickled, buffers=buffers)
print(pickled, inside, outside.raw().tobytes())
print(_pickle.loads(b"\x80\x04cbuiltins\ndivmod\nK\x07K\x02\x86R."))
for bad in b"", b"K", b"(0.", b"\xff", b"h\x01.":
    try:
        _pickle.loads(bad)
    except (EOFError, _pickle.UnpicklingError) as error:
        print(type(error).__name__, error)
