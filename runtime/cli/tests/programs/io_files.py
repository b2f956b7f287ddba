import _io
import posix

path = f"/tmp/sidewinder-io-{posix.getpid()}"


def attempt(action):
    try:
        print(repr(action()).replace(path, "PATH"))
    except Exception as error:
        print(type(error).__name__, str(error).replace(path, "PATH"))


with open(path, "w", encoding="utf-8", newline="") as file:
    print("één", "twee", sep="\r\n", end="\r", file=file)
    file.writelines(["drie €\n", "vier"])
with open(path, encoding="utf-8") as file:
    print(list(file), file.newlines)
with open(path, encoding="utf-8", newline="") as file:
    file._CHUNK_SIZE = 2
    places = [(file.tell(), file.read(1)) for _ in range(18)]
    print([file.seek(place) == place and file.read(1) == letter for place, letter in places].count(True))
with open(path, "r+b", buffering=4) as file:
    print(file.read(2), file.write(b"XY"), file.tell(), file.readline(), file.seek(-4, 2), file.read())
    print(file.truncate(6), file.seek(0), file.readinto(room := bytearray(8)), room)
attempt(lambda: file.read())
attempt(lambda: open(path, "x"))
attempt(lambda: open(path + "/below"))
attempt(lambda: open(path, "rw"))
attempt(lambda: open(path, "rb", encoding="ascii"))
attempt(lambda: open(path, encoding="ascii").read())
attempt(lambda: open(path, encoding="latin-1").write(""))
attempt(lambda: open("/tmp"))

# A file that is dropped, and not closed, is found complete.
open(path, "w", encoding="ascii").write("dropped")
print(posix.stat(path).st_size, open(path, "rb").read())
posix.unlink(path)

full = open("/dev/full", "wb")
full.write(b"lost")
attempt(full.close)
print(full.closed)
reader, writer = posix.pipe()
posix.close(reader)
with open(writer, "wb", buffering=0) as pipe:
    attempt(lambda: pipe.write(b"nobody reads"))

text = _io.StringIO("a\r\nb\rc", newline=None)
print(text.readlines(), text.newlines, text.seek(7), text.write("€"), ascii(text.getvalue()))
data = _io.BytesIO(b"one\ntwo")
with data.getbuffer() as view:
    view[0] = 79
    attempt(lambda: data.write(b"!"))
print(list(data), data.truncate(2), data.write(b"!"), data.getvalue())
