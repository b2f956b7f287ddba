//! What a program has written is not lost, though nothing closes a file when it is dropped.

use crate::command::{failed, in_folders, printed, run};
use crate::{Outcome, finish, sidewinder};
use libtest_mimic::Trial;
use std::fs::{self, File};
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        open_files_are_flushed_at_every_ending,
        dropped_files_are_found_whole,
        dropped_files_are_found_whole_by_threads,
        dropped_files_are_found_whole_beside_finalizers,
        other_threads_flush_a_file_in_order,
        truncating_leaves_what_is_pending,
        an_encoder_may_flush_its_file,
        flushing_others_swallows_no_exception,
        flushing_others_leaves_no_lock_to_a_child,
        a_refused_flush_is_reported_to_the_owner,
        a_refused_write_does_not_come_later,
        a_flush_writes_where_reading_stopped,
        dropped_files_reach_other_processes,
        dropped_scripts_can_be_run,
        files_opened_at_the_end_are_flushed,
        dropped_archives_are_finished,
        dropped_files_give_back_their_descriptors,
        threads_and_finalizers_get_descriptors_back,
        full_disk_under_an_open_file,
        failing_output,
    ]
    .into_iter()
}

fn open_files_are_flushed_at_every_ending(folder: &Path) {
    let writing = "
import atexit, sys
kept = open('kept', 'w'); kept.write('é')
open('dropped', 'wb').write('é'.encode())
cycle = [open('cycle', 'w')]; cycle.append(cycle); cycle[0].write('é'); del cycle
atexit.register(open('at_exit', 'w').write, 'é')
class Late:
    def __del__(self): self.file.write('é')
late = Late(); late.file = open('late', 'w')
print(end='é')
";
    for (ending, status) in
        [("", Some(0)), ("1 / 0", Some(1)), ("sys.exit(3)", Some(3)), ("raise KeyboardInterrupt", None)]
    {
        let outcome = run(folder, &["-c", &format!("{writing}{ending}")]);
        assert_eq!((outcome.status, &*outcome.stdout), (status, "é"), "{ending}: {outcome:?}");
        for name in ["kept", "dropped", "cycle", "at_exit", "late"] {
            assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), "é", "{name} after {ending:?}");
            fs::remove_file(folder.join(name)).unwrap();
        }
    }
}

fn dropped_files_are_found_whole(folder: &Path) {
    let code = r"
import os, subprocess
def forked():
    if os.fork() == 0: os.execvp('cat', ['cat', 'p'])
    os.wait()
for number, show in enumerate([
    lambda: os.write(1, open('p', 'rb').read()),
    lambda: os.write(1, os.read(os.open('p', os.O_RDONLY), 9)),
    lambda: os.system('cat p'),
    lambda: subprocess.run(['cat', 'p']),
    lambda: os.waitpid(os.posix_spawnp('cat', ['cat', 'p'], os.environ), 0),
    forked,
    lambda: os.execvp('cat', ['cat', 'p']),
]):
    open('p', 'w').write(str(number))
    show()";
    assert_eq!(run(folder, &["-c", code]), printed("0123456"));
}

fn dropped_files_are_found_whole_by_threads(folder: &Path) {
    let code = r"
import sys, threading
sys.setswitchinterval(1e-5)
def job(path):
    for number in range(300):
        open(path, 'w').write(str(number))
        [0] * (number * 9)
        assert open(path).read() == str(number)
threads = [threading.Thread(target=job, args=(name,)) for name in 'abc']
for thread in threads: thread.start()
for thread in threads: thread.join()
print('whole')";
    assert_eq!(run(folder, &["--nursery", "64K", "-c", code]), printed("whole\n"));
}

fn dropped_files_are_found_whole_beside_finalizers(folder: &Path) {
    let code = r"
import gc, threading
def write_and_read():
    open('p', 'w').write('found')
    gc.collect()
    print(open('p').read())
class Doing:
    def __init__(self, action): self.action = action
    def __del__(self): self.action()
Doing(write_and_read)
gc.collect()

entered, done = threading.Event(), threading.Event()
def stall():
    Doing(lambda: (entered.set(), done.wait()))
    gc.collect()
threading.Thread(target=stall).start()
entered.wait()
write_and_read()
done.set()

def replace():
    with open('p', 'w') as file: file.write('new')
doing = Doing(replace)
open('p', 'w').write('older and longer')
del doing
gc.collect()
print(open('p').read())";
    assert_eq!(run(folder, &["-c", code]), printed("found\nfound\nnew\n"));
}

/// Each sleep flushes the file that the main thread is writing.
fn other_threads_flush_a_file_in_order(folder: &Path) {
    let code = r"
import sys, threading, time
sys.setswitchinterval(1e-5)
def idle():
    while not is_done: time.sleep(0)
is_done, wrong = False, 0
for _ in range(4): threading.Thread(target=idle).start()
source, lines = open(sys.executable, 'rb', buffering=0), [f'{n:2}\n' for n in range(20)]
for _ in range(60):
    with open('text', 'w') as text, open('binary', 'wb') as binary:
        for count, line in enumerate(lines, 1):
            text.write(line)
            binary.write(line.encode())
            source.read(1)
            wrong += binary.tell() != count * 3
    wrong += not open('text').readlines() == open('binary').readlines() == lines
is_done = True
print(wrong)";
    assert_eq!(run(folder, &["-c", code]), printed("0\n"));
}

fn truncating_leaves_what_is_pending(folder: &Path) {
    let code = "
with open('p', 'w') as file:
    file.write('kept')
    file.buffer.truncate(0)
print(open('p').read())
with open('p', 'a') as log, open('p', 'r+') as other:
    log.write('also')
    other.truncate(0)
print(open('p').read())";
    assert_eq!(run(folder, &["-c", code]), printed("kept\nalso\n"));
}

fn an_encoder_may_flush_its_file(folder: &Path) {
    let code = r"
import codecs, os
codecs.register_error('asking', lambda error: (os.stat('.') and '?', error.end))
print('a', '\xe9', 'rest', sep='', end='', file=open('p', 'w', encoding='ascii', errors='asking'))
print(open('p').read())";
    assert_eq!(run(folder, &["-c", code]), printed("a?rest\n"));
}

fn flushing_others_swallows_no_exception(folder: &Path) {
    let code = "
import os, signal, threading
def expire(*_):
    global has_run
    has_run = True
    raise TimeoutError
def write():
    with open('p', 'w') as file:
        while not is_done: file.write('x'), file.seek(0), file.write('y'), os.stat('.')
signal.signal(signal.SIGALRM, expire)
is_done, caught = False, 0
threading.Thread(target=write).start()
for _ in range(50):
    has_run = False
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        while not has_run: os.stat('.')
    except TimeoutError: caught += 1
is_done = True
print(caught)";
    assert_eq!(run(folder, &["-c", code]), printed("50\n"));
}

fn flushing_others_leaves_no_lock_to_a_child(folder: &Path) {
    let code = "
import os, signal, threading, time
def idle():
    while not is_done: time.sleep(0)
file, is_done, stuck = open('p', 'w'), False, 0
for _ in range(4): threading.Thread(target=idle).start()
for _ in range(50):
    file.write('a'), file.flush(), file.write('b')
    child = os.fork()
    if not child: signal.alarm(10), file.write('c'), file.flush(), file.tell(), os._exit(0)
    stuck += os.waitpid(child, 0)[1] != 0
is_done = True
print(stuck)";
    assert_eq!(run(folder, &["-W", "ignore", "-c", code]), printed("0\n"));
}

fn a_refused_flush_is_reported_to_the_owner(folder: &Path) {
    let code = "
import os, resource
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
for size in -1, 1024:
    try:
        with open('p', 'w', buffering=size) as file: file.write('x' * 2000), os.stat('.')
    except OSError as error: print(error)";
    assert_eq!(run(folder, &["-c", code]), printed(&"[Errno 27] File too large\n".repeat(2)));
}

fn a_refused_write_does_not_come_later(folder: &Path) {
    let code = r"
import io
class Raw(io.RawIOBase):
    def writable(self): return True
    def write(self, data):
        print(bytes(data))
        try: text.write('inner\n')
        except RuntimeError: print('refused')
        return len(data)
text = io.TextIOWrapper(io.BufferedWriter(Raw()), line_buffering=True)
text.write('outer\n')
text.close()";
    assert_eq!(run(folder, &["-c", code]), printed("b'outer\\n'\nrefused\n"));
}

fn a_flush_writes_where_reading_stopped(folder: &Path) {
    let code = "
import os
open('p', 'w').write('abcdef')
with open('p', 'r+') as file:
    file.buffer.read(2), file.write('X'), os.stat('.'), file.write('Y')
print(open('p').read())";
    assert_eq!(run(folder, &["-c", code]), printed("abXYef\n"));
}

fn dropped_files_reach_other_processes(folder: &Path) {
    let code = r"
import multiprocessing, os, signal, subprocess
def save(name): open(name, 'w').write(name)
def save_and_die(name):
    save(name)
    os.kill(os.getpid(), signal.SIGTERM)
forking = multiprocessing.get_context('fork')
for target, name in (save, 'a'), (save_and_die, 'b'):
    process = forking.Process(target=target, args=name)
    process.start()
    process.join()
with forking.Pool(1) as pool: pool.map(save, 'c')
reader = subprocess.Popen('read line; cat a b c d', shell=True, stdin=subprocess.PIPE)
save('d')
reader.communicate(b'now\n')";
    assert_eq!(run(folder, &["-c", code]), printed("abcd"));
}

fn dropped_scripts_can_be_run(folder: &Path) {
    let code = r"
import os, subprocess
for number, start in enumerate([os.system, subprocess.run, lambda path: os.execv(path, [path])]):
    open('script', 'w').write(f'#!/bin/sh\necho {number}')
    os.chmod('script', 0o755)
    start('./script')";
    assert_eq!(run(folder, &["-c", code]), printed("0\n1\n2\n"));
}

fn files_opened_at_the_end_are_flushed(folder: &Path) {
    let code = "
import io
def save(name): open(name, 'w').write(name)
class Saving:
    def __init__(self, name): self.name = name
    def __del__(self):
        save(self.name)
        if self.name == 'first': Saving('second')
class Closing(io.StringIO):
    def close(self): save('closed')
def suspended():
    try: yield
    finally: save('finally')
kept = Saving('first'), Closing(), suspended()
next(kept[2])";
    assert_eq!(run(folder, &["-c", code]), printed(""));
    for name in ["first", "second", "closed", "finally"] {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), name);
    }
}

fn dropped_archives_are_finished(folder: &Path) {
    let writing = "import bz2, gc, gzip\nfor module in gzip, bz2: module.open(module.__name__, 'at').write('text ')\n";
    for ending in ["", "gc.collect()"] {
        assert_eq!(run(folder, &["-c", &format!("{writing}{ending}")]), printed(""));
    }
    let reading = "import bz2, gzip; print(gzip.open('gzip').read(), bz2.open('bz2').read())";
    assert_eq!(run(folder, &["-c", reading]), printed("b'text text ' b'text text '\n"));
}

fn dropped_files_give_back_their_descriptors(folder: &Path) {
    let code = "
import mmap, os, resource, socket
resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30))
for _ in range(400): open('p', 'a').write('x')
kept = os.open('p', os.O_RDWR)
for make in socket.socketpair, os.scandir, os.listdir, lambda: mmap.mmap(kept, 0), lambda: [*map(open, os.pipe())]:
    for _ in range(60): make()
print(len(open('p').read()))";
    assert_eq!(run(folder, &["-c", code]), printed("400\n"));
}

fn threads_and_finalizers_get_descriptors_back(folder: &Path) {
    let code = "
import gc, os, pwd, resource, threading
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
def append(count):
    for _ in range(count): open('p', 'a').write('x')
threads = [threading.Thread(target=append, args=[300]) for _ in range(4)]
for thread in threads: thread.start()
for thread in threads: thread.join()
class Appending:
    def __del__(self): append(1)
many = [Appending() for _ in range(300)]
del many
gc.collect()
for _ in range(200): open('p'), pwd.getpwuid(0)
print(os.path.getsize('p'))";
    assert_eq!(run(folder, &["-c", code]), printed("1500\n"));
}

fn full_disk_under_an_open_file(folder: &Path) {
    let message = "Exception ignored while finalizing file <_io.TextIOWrapper name='/dev/full' mode='w' encoding='ascii'>:\n\
                   OSError: [Errno 28] No space left on device\n";
    assert_eq!(
        run(folder, &["-c", "file = open('/dev/full', 'w', encoding='ascii'); file.write('x')"]),
        failed(0, message)
    );
}

fn failing_output(folder: &Path) {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let message = "Exception ignored while flushing sys.stdout:\nOSError: [Errno 28] No space left on device\n";
    assert_eq!(finish(sidewinder(folder).args(["-c", "print(1)"]).stdout(full)), failed(120, message));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let Outcome { status, stderr, .. } = finish(sidewinder(folder).args(["-c", "while 1: print(1)"]).stdout(writer));
    let error = "BrokenPipeError: [Errno 32] Broken pipe\n";
    let ending = format!("{error}Exception ignored while flushing sys.stdout:\n{error}");
    assert!(status == Some(120) && stderr.ends_with(&ending), "{stderr}");
}
