import sys
import time

from _support import attempt


class Recorder:
    def __init__(self):
        self.calls = []

    def write(self, text):
        self.calls.append(text)

    def flush(self):
        self.calls.append(None)


sys.stdout = recorder = Recorder()
print(1, "a", sep="-", end=None, flush=True)
sys.stdout = None
print("dropped")
sys.stdout = sys.__stdout__
print(recorder.calls, sys.stdout.write("\u20ac\n"), sys.version_info >= (3, 14), sys.version_info.minor, sys.maxsize)
attempt(lambda: print(sep=1), lambda: print(file=1), lambda: sys.stdout.write(1), lambda: print("\ud800"))
attempt(lambda: sys.setrecursionlimit(0), lambda: time.sleep(-1), lambda: time.sleep(0), sys.exc_info, sys.exception)
attempt(lambda: __import__(""), lambda: __import__("math.x"), lambda: sys.intern("a" + str(1)) is sys.intern("a1"))
