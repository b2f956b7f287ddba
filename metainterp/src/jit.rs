//! The JIT's state. Invariant: no borrow of one of its cells lasts across a call that may run guest code, since that
//! code may get hot in turn.

use crate::anchor::{Anchor, Watcher};
use crate::driver::complete;
use crate::engine::Mode;
use crate::jitcode::JitCode;
use crate::machine::Machine;
use crate::portal::{COMPILED, PortalInfo};
use crate::report::Statistics;
use crate::resume::Exit;
use crate::stage::{self, HeaderFields};
use rustc_hash::FxHashMap;
use sidewinder_backend::{Cpu, Descrs, ReferenceCpu, X64Cpu};
use sidewinder_gc::raw::{thread, with_roots};
use sidewinder_gc::{Scan, Value, Visitor};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// How often something runs before it is traced.
#[derive(Clone, Copy)]
pub(crate) struct Thresholds {
    /// Of a loop or a function.
    pub anchor: u32,
    pub guard: u32,
}

/// Who has assumed the value of each quasi-immutable field, by its object's address and its offset.
type Watchers = FxHashMap<(u64, i32), Vec<Rc<Watcher>>>;

pub(crate) struct Jit {
    mode: Mode,
    pub thresholds: Thresholds,
    pub call_limit: Cell<i64>,
    cpu: OnceCell<Option<Box<dyn Cpu>>>,
    pub descrs: RefCell<Descrs>,
    pub header: HeaderFields,
    /// By the function that stages each, and the word that it is given.
    jitcodes: RefCell<FxHashMap<(usize, u64), Box<JitCode>>>,
    /// Indexed like the CPU's entries.
    pub anchors: RefCell<Vec<Rc<Anchor>>>,
    /// By the code's address, and the counter's index.
    pub anchor_index: RefCell<FxHashMap<(u64, usize), Rc<Anchor>>>,
    /// Indexed like the CPU's exits.
    pub exits: RefCell<Vec<Rc<Exit>>>,
    pub watchers: RefCell<Watchers>,
    /// The old objects that anchors and compiled code refer to.
    pub kept: RefCell<Vec<Value>>,
    /// Idle ones, so that an exit allocates nothing.
    pub machines: RefCell<Vec<Machine>>,
    pub statistics: RefCell<Statistics>,
}

// SAFETY: every `Rc` and reference in it is shared only with other parts of it, and its values go with its heap.
unsafe impl Send for Jit {}

thread_local! {
    static ACTIVE: Cell<*const Jit> = const { Cell::new(std::ptr::null()) };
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
    // SAFETY: the pointer is set only while `activate` borrows the JIT.
    unsafe { ACTIVE.get().as_ref() }.expect("no engine has been entered on this thread")
}

impl Jit {
    pub fn new(mode: Mode) -> Jit {
        let mut descrs = Descrs::default();
        Jit {
            mode,
            thresholds: match mode {
                Mode::Off => Thresholds { anchor: COMPILED - 1, guard: u32::MAX },
                Mode::Stress => Thresholds { anchor: 1, guard: 1 },
                Mode::On | Mode::Reference => Thresholds { anchor: 300, guard: 60 },
            },
            call_limit: Cell::new(1000),
            cpu: OnceCell::new(),
            header: HeaderFields::new(&mut descrs),
            descrs: RefCell::new(descrs),
            jitcodes: RefCell::default(),
            anchors: RefCell::default(),
            anchor_index: RefCell::default(),
            exits: RefCell::default(),
            watchers: RefCell::default(),
            kept: RefCell::default(),
            machines: RefCell::default(),
            statistics: RefCell::default(),
        }
    }

    /// Makes this the thread's JIT while `action` runs. Its heap has been entered.
    pub fn activate<R>(&mut self, action: impl FnOnce() -> R) -> R {
        struct Active;
        impl Drop for Active {
            fn drop(&mut self) {
                ACTIVE.set(std::ptr::null());
                THRESHOLD.set(0);
            }
        }
        let (_active, mut roots) = (Active, Roots(self));
        ACTIVE.set(roots.0);
        THRESHOLD.set(roots.0.thresholds.anchor);
        thread().calls_left.set(roots.0.call_limit.get().clamp(0, crate::Options::MAX_CALL_DEPTH));
        // SAFETY: `roots` is a local that nothing else borrows.
        unsafe { with_roots(&raw mut roots, action) }
    }

    /// `None` if the JIT is off, or the system refuses executable memory. Then everything is interpreted.
    pub fn cpu(&self) -> Option<&dyn Cpu> {
        let make = || -> Option<Box<dyn Cpu>> {
            match self.mode {
                Mode::Off => None,
                Mode::Reference => Some(Box::new(ReferenceCpu::new(complete))),
                Mode::On | Mode::Stress => match X64Cpu::new(complete) {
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

struct Roots<'a>(&'a Jit);

// SAFETY: all other references in the JIT's state are to objects among these, or belong to a machine that roots itself.
unsafe impl Scan for Roots<'_> {
    fn scan(&mut self, visitor: &mut Visitor) {
        if visitor.wants_old_objects() {
            self.0.kept.borrow_mut().scan(visitor);
        }
    }
}
