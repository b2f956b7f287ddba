//! The JIT's state. Invariant: no borrow of one of its cells lasts across a call that may run guest code, since that
//! code may get hot in turn.

use crate::anchor::Anchor;
use crate::driver::complete;
use crate::engine::{Mode, Options, Thresholds};
use crate::jitcode::JitCode;
use crate::machine::Machine;
use crate::portal::PortalInfo;
use crate::report::Statistics;
use crate::stage::{self, HeaderFields};
use crate::tree::{Compiled, Tree};
use rustc_hash::FxHashMap;
use sidewinder_backend::{Cpu, Descrs, EntryId, ReferenceCpu, X64Cpu, X64Options};
use sidewinder_gc::raw::thread;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// Who has assumed the value of each quasi-immutable field, by its object's address and its offset.
type Watchers = FxHashMap<(u64, i32), Vec<Weak<Tree>>>;

pub(crate) struct Jit {
    pub options: Options,
    pub thresholds: Cell<Thresholds>,
    pub call_limit: Cell<i64>,
    cpu: OnceCell<Option<Box<dyn Cpu>>>,
    pub descrs: RefCell<Descrs>,
    pub header: HeaderFields,
    /// By the function that stages each, and the word that it is given.
    jitcodes: RefCell<FxHashMap<(usize, u64), Box<JitCode>>>,
    /// By the numbers of their entries.
    pub anchors: RefCell<Vec<Option<Rc<Anchor>>>>,
    /// Of the anchors, by their keys.
    pub entries: RefCell<FxHashMap<(u64, usize), EntryId>>,
    /// By the CPU's numbers.
    pub traces: RefCell<FxHashMap<u32, Rc<Compiled>>>,
    pub watchers: RefCell<Watchers>,
    /// The number of major collections so far.
    pub epoch: Cell<u64>,
    pub should_retire: Cell<bool>,
    /// How many instructions have been found to let their frame escape.
    pub escapes_known: Cell<u64>,
    /// Idle ones, so that an exit allocates nothing.
    #[allow(clippy::vec_box, reason = "one is taken and put back at each exit")]
    pub machines: RefCell<Vec<Box<Machine>>>,
    pub statistics: RefCell<Statistics>,
    /// The random state of [`Mode::Flaky`], whose address traces hold.
    pub dice: Option<Box<Cell<i64>>>,
}

// SAFETY: every `Rc` and reference in it is shared only with other parts of it, and its values go with its heap.
unsafe impl Send for Jit {}

thread_local! {
    /// A copy, for the interpreter's fast path.
    static THRESHOLD: Cell<u32> = const { Cell::new(0) };
}

#[inline(always)]
pub(crate) fn threshold() -> u32 {
    THRESHOLD.get()
}

/// The reference must not be kept outside the JIT's own state.
#[inline]
pub(crate) fn jit() -> &'static Jit {
    // SAFETY: the pointer is set only while this thread has its heap, and no other type is a host.
    unsafe { thread().host.get().cast::<Jit>().as_ref() }.expect("no engine has been entered on this thread")
}

impl Jit {
    pub fn new(options: Options) -> Jit {
        let mut descrs = Descrs::default();
        Jit {
            thresholds: Cell::new(crate::pace::thresholds(&options, &Statistics::default())),
            dice: (options.mode == Mode::Flaky).then(Box::default),
            options,
            call_limit: Cell::new(1000),
            cpu: OnceCell::new(),
            header: HeaderFields::new(&mut descrs),
            descrs: RefCell::new(descrs),
            jitcodes: RefCell::default(),
            anchors: RefCell::default(),
            entries: RefCell::default(),
            traces: RefCell::default(),
            watchers: RefCell::default(),
            epoch: Cell::new(0),
            escapes_known: Cell::new(0),
            should_retire: Cell::new(false),
            machines: RefCell::default(),
            statistics: RefCell::default(),
        }
    }

    /// Runs `action`, on a thread that has just entered this JIT's heap.
    pub fn activate<R>(&self, action: impl FnOnce() -> R) -> R {
        let _restore = scopeguard::guard(THRESHOLD.get(), |outer| THRESHOLD.set(outer));
        self.set_thresholds(self.thresholds.get());
        thread().stack.calls_left.set(self.call_limit.get().clamp(0, crate::Options::MAX_CALL_DEPTH));
        action()
    }

    /// This is the thread's JIT.
    pub fn set_thresholds(&self, thresholds: Thresholds) {
        self.thresholds.set(thresholds);
        THRESHOLD.set(thresholds.anchor);
    }

    /// `None` if the JIT is off, or the system refuses executable memory. Then everything is interpreted.
    pub fn cpu(&self) -> Option<&dyn Cpu> {
        let make = || -> Option<Box<dyn Cpu>> {
            let mut options = X64Options::default();
            options.code_capacity = self.options.code_capacity;
            match self.options.mode {
                Mode::Off => None,
                Mode::Reference => Some(Box::new(ReferenceCpu::new(complete))),
                Mode::On | Mode::Stress | Mode::Flaky => match X64Cpu::new(complete, &options) {
                    Ok(cpu) => Some(Box::new(cpu)),
                    Err(error) => {
                        log::warn!("nothing will be compiled: {error}");
                        None
                    }
                },
            }
        };
        self.cpu.get_or_init(make).as_deref()
    }

    /// Stages a function the first time that it is asked for.
    pub fn jitcode(
        &'static self,
        key: (usize, u64),
        portal: Option<&'static PortalInfo>,
        build: impl FnOnce(),
    ) -> &'static JitCode {
        let mut jitcodes = self.jitcodes.borrow_mut();
        let code = std::ptr::from_ref(&**jitcodes.entry(key).or_insert_with(|| Box::new(stage::build(portal, build))));
        // SAFETY: the box is neither changed nor dropped before the JIT is.
        unsafe { &*code }
    }

    pub fn portal_jitcode(&'static self, portal: &'static PortalInfo) -> &'static JitCode {
        self.jitcode((portal.stage as usize, 0), Some(portal), portal.stage)
    }
}
