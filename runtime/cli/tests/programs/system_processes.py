import _posixsubprocess
import _signal
import posix
import sys


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


def ending(child):
    return posix.waitstatus_to_exitcode(posix.waitpid(child, 0)[1])


def run(program, *arguments, folder=None, hook=None):
    (output, sink), (errors, report) = posix.pipe(), posix.pipe()
    pipes = -1, -1, output, sink, -1, -1, errors, report
    rest = True, False, -1, None, None, None, -1, hook
    child = _posixsubprocess.fork_exec(
        [program, *arguments], [program], True, (report,), folder, [b"A=1"], *pipes, *rest
    )
    posix.close(sink)
    posix.close(report)
    return ending(child), posix.read(output, 99), posix.read(errors, 99)


print(run(b"/bin/sh", "-c", "echo $A $PWD; exit 3", folder="/"))
print(run(b"/absent"), run(b"/bin/sh", folder="/absent"))
print(run(b"/bin/sh", "-c", "echo then", hook=lambda: posix.write(1, b"first ")))
print(ending(posix.posix_spawnp("sh", ["sh", "-c", "exit $A"], {"A": "4"})), posix.system("exit 5") >> 8)
attempt(posix.execv, "/absent", ["absent"])

order = []
posix.register_at_fork(before=lambda: order.append("before"), after_in_child=lambda: order.append("child"))
sys.stdout.flush()
child = posix.fork()
if child == 0:
    print(order, sum(range(1000)), flush=True)
    posix.kill(posix.getpid(), _signal.SIGTERM)
print(ending(child), order)
attempt(posix.waitpid, child, 0)

# A read that a signal interrupts goes on once the handler has run.
reader, writer = posix.pipe()
_signal.signal(_signal.SIGALRM, lambda number, frame: posix.write(writer, b"woken"))
_signal.setitimer(_signal.ITIMER_REAL, 0.005)
print(posix.read(reader, 9))
_signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGUSR1])
_signal.raise_signal(_signal.SIGUSR1)
print(_signal.sigpending(), _signal.sigwait([_signal.SIGUSR1]), _signal.sigtimedwait([_signal.SIGUSR1], 0))
