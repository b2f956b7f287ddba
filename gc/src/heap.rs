//! A heap, and entering it. Invariant: one thread at a time has its lock, and a thread is inside one heap.

use crate::address_space;
use crate::barrier::Remembered;
use crate::collect::{Cycle, Pace, Visitor};
use crate::cushion::Cushion;
use crate::cx::{Cx, Entry};
use crate::finalize::Finalizers;
use crate::handle::Reference;
use crate::introspect::{Pauses, Statistics};
use crate::limit::Limit;
use crate::nursery::Nursery;
use crate::old::OldSpace;
use crate::persistent::{Outside, Persistents};
use crate::record::table::Table;
use crate::stacks::{Lock, Stack, Stacks};
use crate::thread::{self, thread};
use crate::{Value, allocate, native};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

const VALUE_STACK_SIZE: usize = 1 << 30;

/// The sizes and the mode of a [`Heap`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// In bytes. It is raised to 64 KB, and lowered to a quarter of `max_size`.
    pub nursery_size: usize,
    /// The most bytes that may be alive, [`ExternalMemory`](crate::ExternalMemory) included. It is lowered to the size of
    /// the machine's memory and swap.
    pub max_size: usize,
    /// How long a thread waits for the heap before it asks the one inside to hand it over.
    pub switch_interval: Duration,
    /// Collect wherever it is allowed, poison what moved or was freed, and verify the heap after each step of a major
    /// collection.
    pub stress: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config { nursery_size: 4 << 20, max_size: usize::MAX, switch_interval: Duration::from_millis(5), stress: false }
    }
}

/// A JIT, which has roots that belong to no stack.
///
/// # Safety
/// A program has only one type that implements it. The two scans together visit every reference that it will use again. No method allocates or stores a reference.
pub unsafe trait Host: Send {
    fn scan(&self, visitor: &mut Visitor);
    /// Visits the old objects that it holds only while others are alive. It is asked until that marks nothing more.
    fn scan_dependents(&self, is_marked: &dyn Fn(Value) -> bool, visitor: &mut Visitor);
    /// What is not marked now will be freed.
    fn marking_ended(&self, is_marked: &dyn Fn(Value) -> bool);
    /// The collector has just run, for this much CPU time.
    fn paused(&self, length: Duration);
}

/// All that a collection works on.
pub(crate) struct Spaces {
    pub stress: bool,
    pub nursery: Nursery,
    pub old: OldSpace,
    pub remembered: Remembered,
    pub records: Table,
    pub cycle: Cycle,
    pub pace: Pace,
    pub limit: Limit,
    pub finalizers: Finalizers,
    pub persistents: Persistents,
    /// The objects that own a Rust payload.
    pub natives: Vec<Reference>,
    /// For each young object whose identity was asked for, the old cell that it will move to.
    pub destinations: FxHashMap<u64, *mut u8>,
    /// Set inside [`unmoving`](crate::unmoving).
    pub allocates_old: bool,
    pub outside: Arc<Outside>,
    pub statistics: Statistics,
    pub pauses: Pauses,
    /// The thread's, while no thread has the heap.
    globals: Value,
}

pub(crate) struct Shared {
    spaces: RefCell<Spaces>,
    pub stacks: Stacks,
    pub host: Option<Box<dyn Host>>,
    pub lock: Lock,
    pub cushion: Cushion,
    this: Weak<Shared>,
}

// SAFETY: only the thread that has the lock uses the rest. Payloads are `Send`, but for the handles in them.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

/// Its clones are the same heap, so that several threads can enter it.
#[derive(Clone)]
pub struct Heap(Arc<Shared>);

impl Heap {
    /// Fails if the system refuses the address space.
    pub fn new(config: Config) -> io::Result<Heap> {
        Heap::with_host(config, None)
    }

    #[doc(hidden)]
    pub fn with_host(config: Config, host: Option<Box<dyn Host>>) -> io::Result<Heap> {
        let old = OldSpace::new(Limit::capacity_wanted(), config.stress)?;
        let limit = Limit::new(config.max_size, old.addresses().len());
        let nursery_size = config.nursery_size.min(limit.size / 4).max(allocate::MAX_YOUNG_SIZE).next_multiple_of(8);
        let spaces = RefCell::new(Spaces {
            stress: config.stress,
            nursery: Nursery::new(nursery_size, config.stress)?,
            remembered: Remembered::new(old.addresses())?,
            old,
            records: Table::new()?,
            cycle: Cycle::Idle,
            pace: Pace::new(nursery_size, limit.size),
            limit,
            finalizers: Finalizers::default(),
            persistents: Persistents::default(),
            natives: Vec::new(),
            destinations: FxHashMap::default(),
            allocates_old: false,
            outside: Arc::default(),
            statistics: Statistics::default(),
            pauses: Pauses::new(),
            globals: Value::NULL,
        });
        let (stacks, lock) = (Stacks::default(), Lock::new(config.switch_interval));
        let cushion = Cushion::empty();
        if address_space::limit().is_some() {
            cushion.lay();
        }
        Ok(Heap(Arc::new_cyclic(|this| Shared { spaces, stacks, host, lock, cushion, this: this.clone() })))
    }

    /// The one that this thread has entered. A heap that is kept in one of its own objects is never freed.
    pub fn current() -> Heap {
        Heap(shared().this.upgrade().expect("whoever entered it has it"))
    }

    /// Runs a function on this heap, once no other thread is running there. `Send` keeps handles from going in or coming
    /// out; what should last belongs in [`set_globals`], or in a [`Persistent`](crate::Persistent).
    ///
    /// # Panics
    /// If this thread is inside a heap already, or the system refuses the address space for its stack of values.
    pub fn enter<A: Send, R: Send>(&self, entry: Entry<A, R>, argument: A) -> R {
        // SAFETY: all that could be live meanwhile belongs to the entry, which roots it.
        unsafe { self.enter_unrooted(|cx| entry.call(cx, argument)) }.expect("no room for a stack")
    }

    /// # Safety
    /// `action` holds no reference that it has not rooted whenever it passes `cx` on.
    #[doc(hidden)]
    pub unsafe fn enter_unrooted<R: Send>(&self, action: impl FnOnce(Cx) -> R + Send) -> io::Result<R> {
        assert!(thread().heap.get().is_null(), "this thread is inside a heap already");
        let (stack, memory) = Stack::new(VALUE_STACK_SIZE)?;
        stack.value_memory.set(&memory);
        self.0.attach();
        stack.native_base.set((&raw const stack) as usize);
        thread().stack.swap(&stack);
        let _entered = scopeguard::guard((), |()| {
            thread().stack.swap(&Stack::none());
            self.0.detach();
        });
        // SAFETY: the heap has just been entered, so this thread has no reference to it.
        Ok(action(unsafe { Cx::assume() }))
    }
}

impl Shared {
    /// Waits for the lock, and gives this thread the heap.
    pub fn attach(&self) {
        self.lock.acquire();
        let (thread, spaces) = (thread(), self.spaces.borrow());
        spaces.nursery.attach();
        spaces.remembered.attach();
        spaces.records.attach();
        spaces.finalizers.ask_if_due();
        thread.request(if spaces.stress { thread::STRESS } else { 0 });
        thread.globals.set(spaces.globals);
        thread.heap.set(self);
        thread.host.set(self.host.as_deref().map_or(std::ptr::null(), |host| std::ptr::from_ref(host).cast()));
    }

    /// Returns the requests that were pending.
    pub fn detach(&self) -> u8 {
        with(|spaces| {
            spaces.nursery.detach();
            spaces.globals = thread().globals.get();
        });
        thread().clear();
        self.lock.release();
        thread().take_requests(u8::MAX) & !thread::LOCK_WANTED
    }
}

impl Drop for Spaces {
    fn drop(&mut self) {
        // SAFETY: nothing will use the heap again.
        self.natives.drain(..).for_each(|object| unsafe { native::destroy(object) });
    }
}

/// Of the heap that this thread has entered. The reference must not be kept after it leaves.
#[inline(always)]
pub(crate) fn shared() -> &'static Shared {
    // SAFETY: the pointer is set only while `enter` borrows the heap.
    unsafe { thread().heap.get().as_ref() }.expect("no heap has been entered on this thread")
}

#[inline(always)]
pub(crate) fn with<R>(action: impl FnOnce(&mut Spaces) -> R) -> R {
    action(&mut shared().spaces.try_borrow_mut().expect("the heap cannot be used while it is being collected"))
}

/// `None` outside a heap, and during a collection.
pub(crate) fn try_with<R>(action: impl FnOnce(&mut Spaces) -> R) -> Option<R> {
    // SAFETY: as in `shared`.
    Some(action(&mut *unsafe { thread().heap.get().as_ref() }?.spaces.try_borrow_mut().ok()?))
}

/// The one root that belongs to the heap itself, for a guest's global state.
#[inline(always)]
pub fn globals() -> Value {
    thread().globals.get()
}

/// See [`globals`].
pub fn set_globals(value: Value) {
    with(|_| thread().globals.set(value));
}

pub fn is_young(value: Value) -> bool {
    value.object().is_some() && with(|spaces| spaces.nursery.addresses().contains(&(value.bits() as usize)))
}
