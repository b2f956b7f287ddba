import _queue
import _thread
import sys

frames, replies = _queue.SimpleQueue(), _queue.SimpleQueue()


def pause(turn):
    if turn % 100 == 99:
        frames.put(sys._getframe())
        replies.get()


def work():
    total = 0
    for turn in range(500):
        pair = [turn, total]
        pause(turn)
        total += pair[0]
    frames.put(total)


# The frames are active, on another thread's stack, and soon in compiled code.
_thread.start_new_thread(work, ())
for _ in range(5):
    while (frame := frames.get()).f_lineno != 11:
        frames.put(frame)
    caller = frame.f_back
    print(frame.f_locals["turn"], caller.f_lineno, caller.f_locals["pair"], caller.f_back)
    caller.f_locals["pair"][0] = 0
    caller.f_locals["total"] = 1
    replies.put(None)
print(frames.get())
