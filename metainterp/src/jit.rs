//! The JIT's state. Invariant: no borrow of one of its cells lasts across a call that may run guest code, since that
//! code may get hot in turn.

use crate::anchor::Anchor;
use crate::driver::complete;
use crate::engine::{Mode, Options, Thresholds};
use crate::explain::{Explainer, Timer};
use crate::jitcode::JitCode;
use crate::machine::Machine;
use crate::portal::PortalInfo;
use crate::stage::{self, HeaderFields};
use crate::statistics::Statistics;
use crate::tree::{Compiled, Tree};
use rustc_hash::FxHashMap;
use sidewinder_backend::{Cpu, Descrs, EntryId, ReferenceCpu};
use sidewinder_gc::raw::thread;
use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::rc::{Rc, Weak};

/// Who has assumed the value of each quasi-immutable field, by its object's address and its offset. With them is its name.
type Watchers = FxHashMap<(u64, i32), (&'static str, Vec<Weak<Tree>>)>;

pub(crate) struct Jit {
    pub options: Options,
    pub thresholds: Cell<Thresholds>,
    pub fixed_thresholds: Cell<Option<Thresholds>>,
    pub programs_made: Cell<u64>,
    pub explainer: Option<Explainer>,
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
    /// How many traces there were when they were last reviewed.
    pub traces_kept: Cell<usize>,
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
    pub fn new(options: Options) -> io::Result<Jit> {
        let mut descrs = Descrs::default();
        Ok(Jit {
            thresholds: Cell::new(crate::pace::thresholds_after(
                options.mode,
                options.thresholds,
                &Statistics::default(),
                0,
            )),
            fixed_thresholds: Cell::new(options.thresholds),
            programs_made: Cell::new(0),
            explainer: Explainer::new(&options.reports)?,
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
            traces_kept: Cell::new(0),
            machines: RefCell::default(),
            statistics: RefCell::default(),
        })
    }

    /// Runs `action`, on a thread that has just entered this JIT's heap.
    pub fn activate<R>(&self, action: impl FnOnce() -> R) -> R {
        let _restore = scopeguard::guard(THRESHOLD.get(), |outer| THRESHOLD.set(outer));
        let _timer = self.profile().map(|_| Timer::start());
        self.set_thresholds(self.thresholds.get());
        crate::depth::start_counting(self.call_limit.get());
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
            match self.options.mode {
                Mode::Off => None,
                Mode::Reference => Some(Box::new(ReferenceCpu::new(complete))),
                Mode::On | Mode::Stress | Mode::Flaky => self
                    .native_cpu()
                    .inspect_err(|error| self.explainer.iter().for_each(|it| it.cannot_compile(error)))
                    .ok(),
            }
        };
        self.cpu.get_or_init(make).as_deref()
    }

    pub fn shrink_code(&self, size: usize) {
        self.cpu.get().into_iter().flatten().for_each(|cpu| cpu.shrink(size));
    }

    #[cfg(feature = "x64")]
    fn native_cpu(&self) -> io::Result<Box<dyn Cpu>> {
        /// Of the address space, where that is limited.
        const PERCENT: usize = 10;
        let mut options = sidewinder_backend::X64Options::default();
        options.code_capacity = sidewinder_gc::raw::affordable(self.options.code_capacity, PERCENT);
        options.marks_calls = self.profile().is_some();
        Ok(Box::new(sidewinder_backend::X64Cpu::new(complete, &options)?))
    }

    #[cfg(not(feature = "x64"))]
    fn native_cpu(&self) -> io::Result<Box<dyn Cpu>> {
        Err(io::Error::other("it was built without an assembler"))
    }

    pub fn profile(&self) -> Option<&crate::explain::Profile> {
        self.explainer.as_ref()?.profile.as_ref()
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
