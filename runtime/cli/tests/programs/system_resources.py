import _multiprocessing
import _posixshmem
import _queue
import _thread
import fcntl
import grp
import mmap
import posix
import pwd
import resource
import termios


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


name = f"/sidewinder-{posix.getpid()}"
shared = _posixshmem.shm_open(name, posix.O_CREAT | posix.O_RDWR)
_posixshmem.shm_unlink(name)
attempt(mmap.mmap, shared, 0)
posix.ftruncate(shared, 12)
with mmap.mmap(shared, 0) as pages:
    pages.write(b"one\ntwo\n")
    with memoryview(pages) as view:
        view[8] = 33
        attempt(pages.close)
    print(
        pages.seek(0), pages.readline(), pages.find(b"o"), pages.rfind(b"e", 0), pages[::4], posix.pread(shared, 9, 0)
    )
    attempt(pages.write, bytes(9))
attempt(pages.read)
print(fcntl.fcntl(shared, fcntl.F_GETFD), fcntl.flock(shared, fcntl.LOCK_EX))
attempt(termios.tcgetattr, shared)

reader, writer = posix.pipe()
posix.writev(writer, [b"ab", b"c"])
print(fcntl.ioctl(reader, termios.FIONREAD, bytes(4)))

semaphore = _multiprocessing.SemLock(1, 1, 1, name, True)
print(semaphore.acquire(), semaphore.acquire(timeout=0.001), semaphore.release())
attempt(semaphore.release)

queue = _queue.SimpleQueue()
_thread.start_new_thread(lambda: [queue.put(item) for item in "abc"], ())
print(queue.get(), queue.get(), queue.get())
attempt(queue.get, True, 0.001)

print(pwd.getpwnam(pwd.getpwuid(0).pw_name).pw_uid, grp.getgrgid(0).gr_gid)
attempt(pwd.getpwnam, "no such user")

# Files that are dropped give their descriptors back once there are no others.
resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))
print(resource.getrlimit(resource.RLIMIT_NOFILE), sum(len(open("/dev/zero", "rb", 0).read(1)) for _ in range(40)))

# A thread that waits for the system only while it has a lock does not starve another.
lock, stopped, running = _thread.allocate_lock(), _thread.allocate_lock(), [True]


def hog():
    while running:
        with lock:
            queue.put(posix.stat("/"))
    stopped.release()


stopped.acquire()
_thread.start_new_thread(hog, ())
queue.get()
with lock:
    running.clear()
print(stopped.acquire())
