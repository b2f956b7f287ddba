//! `_thread`. Python's threads are the system's, and take turns with the heap.
//!
//! Invariant: a handle's lock is held from its thread's start until its end, so joining is waiting for that lock.

use crate::locks::{self, TIMEOUT_MAX, allocate_lock};
use sidewinder_builtins::system::report_unraisable;
use sidewinder_builtins::{call_named, forwarded};
use sidewinder_calls::Lock;
use sidewinder_core::Thread;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Persistent, entry};
use sidewinder_metainterp::Engine;

/// Guest code runs on a stack of the engine's, so the thread's own has little to do.
const SYSTEM_STACK_SIZE: usize = 256 << 10;

/// The handles of threads that were not started here, such as the first.
const ADOPTED: &str = "adopted threads";

#[object]
struct Handle {
    identity: u64,
    is_daemon: bool,
    /// Once it has begun to run.
    thread: Option<Thread>,
    #[immutable]
    running: Lock,
}

sidewinder_core::builtin_handles!(Handle "_thread._ThreadHandle");

#[builtin(name = "_thread")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    locks::install(cx, module);
    let members = definitions![new_handle, ident, is_done, join, set_done];
    let handle = Class::builtin(cx, ClassSpec::of::<Handle>("_thread._ThreadHandle").sealed(), members);
    module.add_class(cx, handle);
    module.add(cx, "error", Type::RuntimeError.class().value());
    module.add(cx, "TIMEOUT_MAX", Value::from_f64(TIMEOUT_MAX));
    module.define(cx, definitions![start_joinable_thread, start_new_thread, make_handle, shutdown, count, exit]);
    module.define(cx, definitions![get_ident, get_native_id, main_ident, daemon_threads_allowed, is_main_interpreter]);
    module.define(cx, definitions![stack_size, hook_all_threads, crate::signal::interrupt_main, written_in_python]);
}

forwarded!("_threads": written_in_python "__getattr__");

/// The handles of the threads that are running, other than the first.
fn running() -> List {
    vm().extension_or("running threads", List::empty)
}

/// Whether this is the identity of a thread that has not ended.
pub(crate) fn is_running(identity: u64) -> bool {
    let mut others = running().to_vec().into_iter().filter_map(Handle::of);
    identity == vm().main_thread().identity() || others.any(|handle| handle.identity() == identity)
}

/// For the child of a fork.
pub(crate) fn forget_others() -> Result<()> {
    let is_other = |handle: &Handle| handle.identity() != vm().thread().identity();
    let adopted = vm().extension_or(ADOPTED, WeakList::empty).living();
    let (others, own): (Vec<_>, Vec<_>) = running().to_vec().into_iter().filter_map(Handle::of).partition(is_other);
    others
        .into_iter()
        .chain(adopted.filter_map(Handle::of).filter(is_other))
        .for_each(|handle| handle.running().free());
    running().splice(0, running().length(), 0)?;
    own.into_iter().try_for_each(|handle| running().push(handle.value()))
}

#[builtin(static_method, name = "__new__")]
fn new_handle(_class: Class) -> Handle {
    Handle::new(0, false, None, allocate_lock())
}

#[builtin(name = "_make_thread_handle")]
fn make_handle(cx: Cx, identity: i64) -> Result<Handle> {
    let handle = Handle::new(identity as u64, true, None, allocate_lock());
    vm().extension_or(ADOPTED, WeakList::empty).push(handle.object())?;
    handle.running().try_take();
    Ok(handle)
}

#[builtin(getter)]
fn ident(this: Handle) -> i64 {
    this.identity() as i64
}

#[builtin]
fn is_done(this: Handle) -> bool {
    this.identity() != 0 && this.running().count() == 0
}

#[builtin(name = "_set_done")]
fn set_done(this: Handle) -> Result<()> {
    if this.identity() == 0 {
        return Err(Type::RuntimeError.error("thread not started"));
    }
    this.running().free();
    Ok(())
}

#[builtin]
fn join(cx: Cx, this: Handle, timeout: Option<Value>) -> Result<()> {
    if this.identity() == 0 {
        return Err(Type::RuntimeError.error("thread not started"));
    } else if this.identity() == vm().thread().identity() && !is_done(this) {
        return Err(Type::RuntimeError.error("Cannot join current thread"));
    }
    let timeout = if let Some(seconds) = present(timeout) { to_float(cx, seconds)? } else { -1.0 };
    this.running().wait(cx, timeout.min(TIMEOUT_MAX)).map(drop)
}

#[builtin]
fn start_joinable_thread(
    cx: Cx,
    #[named] function: Value,
    #[named] handle: Option<Value>,
    #[named] daemon: Option<bool>,
) -> Result<Handle> {
    let handle = match present(handle) {
        Some(given) => Handle::of(given).ok_or_else(|| Type::TypeError.error("'handle' must be a _ThreadHandle"))?,
        None => new_handle(class_for::<Handle>()),
    };
    handle.set_is_daemon(daemon.unwrap_or(true));
    start(cx, handle, function, Tuple::new(&[]), Dict::empty()).and(Ok(handle))
}

#[builtin]
fn start_new_thread(cx: Cx, function: Value, args: Tuple, keywords: Option<Dict>) -> Result<i64> {
    let handle = Handle::new(0, true, None, allocate_lock());
    start(cx, handle, function, args, keywords.unwrap_or_else(Dict::empty))?;
    Ok(ident(handle))
}

#[collects]
fn start(cx: Cx, handle: Handle, function: Value, args: Tuple, keywords: Dict) -> Result<()> {
    if class_of(function).special(Name::Call).is_none() {
        return Err(Type::TypeError.error("first arg must be callable"));
    } else if handle.identity() != 0 {
        return Err(Type::RuntimeError.error("thread already started"));
    }
    if !vm().has_threads() {
        vm().set_has_threads(cx, true);
    }
    handle.running().try_take();
    let task = Persistent::new(Tuple::new(&[handle.value(), function, args.value(), keywords.value()]).value());
    let engine = Engine::current();
    let builder = std::thread::Builder::new().stack_size(SYSTEM_STACK_SIZE);
    let spawned = builder.spawn(move || engine.enter(entry!(run), task).expect("the system gives a thread its stacks"));
    let thread = spawned.map_err(|_| Type::RuntimeError.error("can't start new thread"))?;
    // It cannot run before this thread lets the heap go.
    handle.set_identity(std::os::unix::thread::JoinHandleExt::as_pthread_t(&thread));
    running().push(handle.value())
}

#[collects]
fn run(cx: Cx, task: Persistent) {
    let task = Tuple::of(task.get()).expect("`start` made it");
    let (Some(handle), Some(args), Some(keywords)) =
        (Handle::of(task.get(0)), Tuple::of(task.get(2)), Dict::of(task.get(3)))
    else {
        unreachable!("`start` made it")
    };
    Thread::with_identity(handle.identity()).begin();
    handle.set_thread(Some(vm().thread()));
    let keywords: Vec<(Str, Value)> =
        keywords.to_vec().into_iter().filter_map(|(name, value)| Some((Str::of(name)?, value))).collect();
    if let Err(error) = call_with(cx, task.get(1), args.items().to_vec(), keywords)
        && !error.is(Type::SystemExit)
    {
        report_unraisable(cx, unraisable(error, "in thread started by", task.get(1)));
    }
    vm().hooks().install(cx, NONE, NONE);
    _ = call_named(cx, running().value(), "remove", vec![handle.value()]);
    handle.running().free();
}

/// `sys.setprofile` or `sys.settrace`, for every thread.
#[builtin(name = "_hook_all_threads")]
fn hook_all_threads(cx: Cx, function: Value, is_profiler: bool) {
    let own = vm().thread();
    let others = running().to_vec().into_iter().filter_map(|handle| Handle::of(handle)?.thread());
    let threads: Vec<Thread> = others.chain([vm().main_thread()]).collect();
    for thread in threads {
        let (trace, profile) = if is_profiler { (thread.trace(), function) } else { (function, thread.profile()) };
        // Hooks are installed for the current thread, and installing them runs no Python.
        vm().set_thread(thread);
        vm().hooks().install(cx, trace, profile);
    }
    vm().set_thread(own);
}

/// Waits for every thread that is no daemon.
#[builtin(name = "_shutdown")]
fn shutdown(cx: Cx) -> Result<()> {
    loop {
        let mut others = running().to_vec().into_iter().filter_map(Handle::of);
        let Some(handle) = others.find(|&it| !it.is_daemon() && !is_done(it) && ident(it) != get_ident()) else {
            return Ok(());
        };
        join(cx, handle, None)?;
    }
}

/// What a program does when its main module has ended.
#[collects]
pub fn wait_for_threads(cx: Cx) -> Result<()> {
    let Some(threading) = vm().modules().get_name(Str::interned("threading")) else { return Ok(()) };
    call_named(cx, threading, "_shutdown", Vec::new()).map(drop)
}

#[builtin(name = "_count")]
pub(crate) fn count() -> usize {
    running().length()
}

#[builtin]
fn exit() -> Result<()> {
    Err(Type::SystemExit.error_with(Value::NULL))
}

#[builtin(traced)]
fn get_ident() -> i64 {
    vm().thread().identity() as i64
}

#[builtin]
fn get_native_id() -> i64 {
    rustix::thread::gettid().as_raw_nonzero().get().into()
}

#[builtin(name = "_get_main_thread_ident")]
fn main_ident() -> i64 {
    vm().main_thread().identity() as i64
}

#[builtin]
fn daemon_threads_allowed() -> bool {
    true
}

#[builtin(name = "_is_main_interpreter")]
fn is_main_interpreter() -> bool {
    true
}

/// Every thread gets the same stacks, which are larger than any that a program asks for.
#[builtin]
fn stack_size(cx: Cx, size: Option<i64>) -> Result<Value> {
    const LEAST: i64 = 32 << 10;
    let (key, size) = (Str::interned("stack size"), size.unwrap_or(0));
    if size != 0 && size < LEAST {
        return Err(Type::ValueError.error(format!("size not valid: {size} bytes")));
    }
    let former = vm().extensions().get_name(key).unwrap_or(from_length(0));
    vm().extensions().insert_name(cx, key, from_i64(size));
    Ok(former)
}
