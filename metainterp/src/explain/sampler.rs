//! Finding out where the time goes: a timer of each thread's CPU time raises a signal, whose handler notes what it interrupted.
//!
//! Invariant: the handler only appends to the list, and only on the thread that has the heap. The list is emptied before any
//! program or code that it names can be freed.

use crate::inspect::innermost_call;
use crate::jit::Jit;
use crate::portal::Position;
use sidewinder_gc::raw::thread;
use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// The kernel rounds it up to its tick.
const INTERVAL_NANOSECONDS: i64 = 1_000_000;
const CAPACITY: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Activity {
    Interpreter,
    Compiled,
    RuntimeCall,
    Leaving,
    Tracing,
    Compiling,
    Collecting,
}

impl Activity {
    pub(super) const NAMES: [(Activity, &str); 7] = [
        (Activity::Interpreter, "interpreter"),
        (Activity::Compiled, "compiled code"),
        (Activity::RuntimeCall, "runtime calls"),
        (Activity::Leaving, "leaving compiled code"),
        (Activity::Tracing, "tracing"),
        (Activity::Compiling, "compiling"),
        (Activity::Collecting, "GC"),
    ];

    pub(super) fn name(self) -> &'static str {
        Activity::NAMES[self as usize].1
    }
}

thread_local! {
    /// `Interpreter` stands for any guest code.
    static ACTIVITY: Cell<Activity> = const { Cell::new(Activity::Interpreter) };
}

#[inline(always)]
pub(crate) fn doing<R>(activity: Activity, action: impl FnOnce() -> R) -> R {
    let outer = ACTIVITY.replace(activity);
    let result = action();
    ACTIVITY.set(outer);
    result
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub activity: Activity,
    /// That of the innermost call that is not inlined.
    pub position: Option<Position>,
    /// While compiled code has that call: the address that was interrupted, and that of the code's last call.
    pub addresses: Option<[usize; 2]>,
}

pub(super) struct Samples {
    list: Box<[Cell<Option<Sample>>]>,
    /// Past the capacity while the list is being emptied.
    length: AtomicUsize,
    pub is_paused: AtomicBool,
}

impl Samples {
    pub fn new() -> Samples {
        Samples {
            list: vec![Cell::new(None); CAPACITY].into(),
            length: AtomicUsize::new(0),
            is_paused: AtomicBool::new(false),
        }
    }

    pub fn drain(&self, take: impl FnMut(Sample)) {
        self.list[..self.length.swap(CAPACITY, SeqCst)].iter().filter_map(Cell::take).for_each(take);
        self.length.store(0, SeqCst);
    }

    fn add(&self, interrupted: usize) {
        let length = self.length.load(SeqCst);
        let Some(place) = self.list.get(length).filter(|_| !self.is_paused.load(SeqCst)) else { return };
        let (call, site) = (innermost_call(), thread().stack.call_site.get());
        let activity = if thread().is_collecting.get() { Activity::Collecting } else { ACTIVITY.get() };
        let addresses = call.is_some_and(|(_, is_compiled)| is_compiled).then_some([interrupted, site]);
        place.set(Some(Sample { activity, position: call.map(|call| call.0), addresses }));
        self.length.store(length + 1, SeqCst);
        if length >= CAPACITY / 2 {
            // Each pause of the collector empties the list.
            thread().request(thread::COLLECTION_WANTED);
        }
    }
}

/// One that programs seldom use, unlike `SIGPROF`.
fn signal() -> libc::c_int {
    libc::SIGRTMAX() - 3
}

static HANDLER: Once = Once::new();

impl super::Reports {
    /// The signal that a summary or a page samples with, once any engine has begun to. A guest must not change its action.
    pub fn signal_in_use() -> Option<i32> {
        HANDLER.is_completed().then(signal)
    }
}

/// Samples this thread until it is dropped.
pub(crate) struct Timer(libc::timer_t);

impl Timer {
    /// `None` if the system refuses, and then the profile has no samples.
    pub fn start() -> Option<Timer> {
        let signal = signal();
        // SAFETY: zeros are valid for these structs, and the handler is safe in a signal.
        unsafe {
            HANDLER.call_once(|| {
                let mut action: libc::sigaction = std::mem::zeroed();
                (action.sa_sigaction, action.sa_flags) =
                    (handle as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            });
            let (mut event, mut id): (libc::sigevent, _) = (std::mem::zeroed(), std::ptr::null_mut());
            (event.sigev_notify, event.sigev_signo, event.sigev_notify_thread_id) =
                (libc::SIGEV_THREAD_ID, signal, libc::gettid());
            let timer = (libc::timer_create(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut event, &raw mut id) == 0)
                .then(|| Timer(id))?;
            let interval = libc::timespec { tv_sec: 0, tv_nsec: INTERVAL_NANOSECONDS };
            libc::timer_settime(
                id,
                0,
                &libc::itimerspec { it_interval: interval, it_value: interval },
                std::ptr::null_mut(),
            );
            Some(timer)
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: it was made by `timer_create`.
        unsafe { libc::timer_delete(self.0) };
    }
}

extern "C" fn handle(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    // SAFETY: the pointer is set only while this thread has the heap.
    let jit = unsafe { thread().host.get().cast::<Jit>().as_ref() };
    if let Some(profile) = jit.and_then(Jit::profile) {
        profile.samples.add(interrupted_address(context));
    }
}

#[cfg(target_arch = "x86_64")]
fn interrupted_address(context: *mut libc::c_void) -> usize {
    // SAFETY: that is what the kernel passes to a handler with `SA_SIGINFO`.
    unsafe { (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_RIP as usize] as usize }
}

/// There is no machine code to find it in.
#[cfg(not(target_arch = "x86_64"))]
fn interrupted_address(_: *mut libc::c_void) -> usize {
    0
}
