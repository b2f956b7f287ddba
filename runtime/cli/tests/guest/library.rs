//! Corners of the library whose tests import much, wait or start processes, and so run once and not in every mode.

use crate::command::{in_folders, printed, run};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        ctypes_helpers,
        functions_of_the_c_library,
        patches,
        absent_modules,
        locales,
        descriptors_in_errors,
        fork_hooks_of_subprocess,
        descriptors_of_thread_locals,
        hooks_for_all_threads,
        collection_while_waiting,
    ]
    .into_iter()
}

#[track_caller]
fn check(folder: &Path, code: &str, expected: &str) {
    assert_eq!(run(folder, &["-c", code]), printed(expected));
}

fn ctypes_helpers(folder: &Path) {
    let code = "
import ctypes.util
from ctypes import wintypes
print(ctypes.util.find_library('m'), wintypes.VARIANT_BOOL(5).value, bytes(wintypes.VARIANT_BOOL(5)))";
    check(folder, code, "libm.so.6 True b'\\xff\\xff'\n");
}

/// Their last digits depend on its version, so it is the judge.
fn functions_of_the_c_library(folder: &Path) {
    let code = "
import ctypes, math
for name, start in ('cbrt', 0), ('erf', 0), ('erfc', 0), ('asinh', 0), ('atanh', 0), ('acosh', 1):
    judge = ctypes.CDLL('libm.so.6')[name]
    judge.argtypes, judge.restype = [ctypes.c_double], ctypes.c_double
    print(sum(getattr(math, name)(start + n / 997) != judge(start + n / 997) for n in range(997)), end=' ')";
    check(folder, code, "0 0 0 0 0 0 ");
}

fn patches(folder: &Path) {
    let code = "
import asyncio.tools, inspect, json, os, unittest
print(list(inspect.getclosurevars(lambda: os.sep).globals))
print(hasattr(unittest, 'expectedFailureIfWindows'), hasattr(json.JSONDecodeError, '_from_serde'))";
    check(folder, code, "['os']\nFalse False\n");
}

fn absent_modules(folder: &Path) {
    let stderr = run(folder, &["-c", "import syslog"]).stderr;
    assert!(stderr.ends_with("No module named 'syslog': Sidewinder does not support the system log\n"), "{stderr}");
}

fn locales(folder: &Path) {
    let code = "
import locale as l
print(l.setlocale(l.LC_ALL, 'C.UTF-8'), l.nl_langinfo(l.CODESET), l.nl_langinfo(l.MON_2), l.strcoll('a', 'b') < 0)
print(l.strxfrm('a') < l.strxfrm('b'), [l.localeconv()[key] for key in ('decimal_point', 'grouping', 'frac_digits')])
try: l.setlocale(l.LC_ALL, 'nowhere')
except l.Error as error: print(error)";
    check(folder, code, "C.UTF-8 UTF-8 February True\nTrue ['.', [], 127]\nunsupported locale setting\n");
}

fn descriptors_in_errors(folder: &Path) {
    let code = "
import os
for function in os.stat, os.chdir, os.listdir, os.statvfs, os.fstat:
    try: function(99)
    except OSError as error: print(error.filename)";
    check(folder, code, "99\n99\n99\n99\nNone\n");
}

fn fork_hooks_of_subprocess(folder: &Path) {
    let code = "
import os, subprocess
os.register_at_fork(before=lambda: print('hook'))
print(subprocess.call('true', user=os.getuid()))
print(subprocess.call('true', preexec_fn=int))";
    check(folder, code, "0\nhook\n0\n");
}

fn descriptors_of_thread_locals(folder: &Path) {
    let code = "
import threading
class Local(threading.local):
    x = property(lambda self: 'got', lambda self, value: print('set'), lambda self: print('deleted'))
local = Local()
local.__dict__['x'] = 1
local.x = 2
del local.x
print(local.x, local.__dict__)";
    check(folder, code, "set\ndeleted\ngot {'x': 1}\n");
}

fn hooks_for_all_threads(folder: &Path) {
    let code = "
import sys, threading
def watched(): pass
def hook(frame, event, argument):
    if frame.f_code is watched.__code__: print(event)
for install in threading.settrace_all_threads, threading.setprofile_all_threads:
    ready = threading.Event()
    thread = threading.Thread(target=lambda: ready.wait() and watched())
    thread.start()
    install(hook)
    ready.set()
    thread.join()
    install(None)
print(sys.gettrace(), sys.getprofile())";
    check(folder, code, "call\ncall\nreturn\nNone None\n");
}

/// The worker ends only when the executor has been collected. Then an idle wait collects once, however long it lasts.
fn collection_while_waiting(folder: &Path) {
    let code = "
import gc, signal, threading, time
from concurrent.futures import ThreadPoolExecutor
signal.alarm(120)
executor = ThreadPoolExecutor(1)
executor.submit(int).result()
(worker,) = executor._threads
del executor
worker.join()
before = gc.get_stats()[2]['collections']
sleeper = threading.Thread(target=time.sleep, args=[3.5])
sleeper.start()
sleeper.join()
print(gc.get_stats()[2]['collections'] - before <= 1)";
    check(folder, code, "True\n");
}
