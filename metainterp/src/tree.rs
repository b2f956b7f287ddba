//! Compiled traces, and the trees that they form: the one at an anchor, with its bridges and theirs.
//!
//! Invariant: a tree is invalidated whole, since a bridge may jump into the loop past the guards that it shares.

use crate::anchor::{Anchor, Patience};
use crate::explain::{Cause, Story};
use crate::jit::Jit;
use crate::machine::GuestCall;
use crate::optimize::Header;
use crate::portal::Position;
use crate::resume::{ExitState, Levels, PackedExits};
use sidewinder_backend::{CodeId, ExitId, FieldDescr};
use sidewinder_gc::raw::Cx;
use sidewinder_gc::{Record, Value};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// How many bridges a tree has. The more, the less its new ones are specialized, so that its code grows no faster than the
/// program does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Crowding {
    Roomy,
    /// New bridges end at the guest's next join.
    Busy,
    /// They end at its next instruction, and inline nothing.
    Crowded,
    /// The interpreter takes the other paths.
    Full,
}

/// It exists from the moment that its first trace starts to be recorded.
pub(crate) struct Tree {
    pub anchor: Rc<Anchor>,
    /// The root comes first.
    pub codes: RefCell<Vec<CodeId>>,
    /// If the root is a peeled loop.
    pub header: OnceCell<Header>,
    pub is_valid: Cell<bool>,
    /// Whether its own code has proved too long for one trace. Each bridge would then repeat thousands of instructions.
    pub has_long_body: Cell<bool>,
}

impl Tree {
    pub fn new(anchor: Rc<Anchor>) -> Rc<Tree> {
        let (codes, header, has_long_body) = Default::default();
        Rc::new(Tree { anchor, codes, header, is_valid: Cell::new(true), has_long_body })
    }

    pub fn crowding(&self) -> Crowding {
        match self.codes.borrow().len().saturating_sub(1) {
            ..24 if !self.has_long_body.get() => Crowding::Roomy,
            ..64 => Crowding::Busy,
            64..256 => Crowding::Crowded,
            _ => Crowding::Full,
        }
    }
}

pub(crate) struct Compiled {
    pub tree: Rc<Tree>,
    /// How many bridges in a row lead here from a guard that was its trace's first, as when one value keeps changing.
    pub retries: u32,
    /// See [`Jit::escapes_known`]. If that has not grown since, tracing it again would not spare it being forced.
    pub escapes_known: u64,
    pub levels: Levels,
    pub packed_exits: PackedExits,
    /// One for each guard, filled when it first fails or is looked at.
    pub exits: Box<[OnceCell<Box<Exit>>]>,
    /// The old objects that its code, its exits and its header refer to.
    pub constants: Vec<Value>,
    /// Those made at run time that it was specialized to.
    pub records: Vec<Record>,
    /// Those that it calls, or jumps to.
    pub links: Vec<Rc<Anchor>>,
    /// For the reports, if there are any.
    pub story: Option<Rc<Story>>,
}

pub(crate) struct Exit {
    pub data: ExitState,
    pub failures: Cell<u32>,
    pub patience: Patience,
}

impl Compiled {
    pub fn exit(&self, id: ExitId) -> &Exit {
        self.exits[id.guard as usize].get_or_init(|| {
            let data = self.packed_exits.unpack(id.guard as usize);
            Box::new(Exit { data, failures: Cell::new(0), patience: Patience::default() })
        })
    }

    /// The guest calls that are active at an exit, the innermost first.
    pub fn calls_at(&self, id: ExitId) -> impl Iterator<Item = GuestCall> {
        self.levels.chain(self.exit(id).data.state.level).filter_map(|level| level.call)
    }

    /// What a bridge from this exit would have as `retries`.
    pub fn retries_at(&self, id: ExitId) -> u32 {
        if id.guard == 0 { self.retries + 1 } else { 0 }
    }
}

impl Jit {
    #[inline]
    pub fn compiled(&self, code: CodeId) -> Rc<Compiled> {
        self.traces.borrow()[&code.0].clone()
    }

    /// Notes that `tree` has assumed the value of a quasi-immutable field.
    pub fn watch(&self, object: u64, field: &FieldDescr, tree: &Rc<Tree>) {
        let mut watchers = self.watchers.borrow_mut();
        let (_, list) = watchers.entry((object, field.offset)).or_insert((field.name, Vec::new()));
        if list.last().is_none_or(|last| last.as_ptr() != Rc::as_ptr(tree)) {
            list.push(Rc::downgrade(tree));
        }
    }

    #[cold]
    pub fn invalidate_watchers(&self, cx: Cx, object: u64, offset: i32) {
        let Some((field, watchers)) = self.watchers.borrow_mut().remove(&(object, offset)) else { return };
        let writer = self.explainer.as_ref().and_then(|_| crate::inspect::current_position(cx));
        watchers
            .iter()
            .filter_map(std::rc::Weak::upgrade)
            .for_each(|tree| self.invalidate(&tree, Cause::Write(field), writer));
    }

    /// The tree will be traced anew. Its running activations go on until they reach what assumed too much, or leave.
    pub fn invalidate(&self, tree: &Tree, cause: Cause, culprit: Option<Position>) {
        if self.withdraw(tree) {
            tree.anchor.patience.back_off();
            self.count_invalidation();
            if let Some((explainer, story)) =
                self.explainer.as_ref().zip(self.compiled(tree.codes.borrow()[0]).story.clone())
            {
                explainer.invalidated(&story, cause, culprit);
            }
        }
    }

    /// Makes the tree invalid, and returns whether it was installed. It does not use the heap.
    pub fn withdraw(&self, tree: &Tree) -> bool {
        let codes = tree.codes.borrow();
        let cpu = self.cpu().filter(|_| tree.is_valid.replace(false) && !codes.is_empty());
        if let Some(cpu) = cpu {
            codes.iter().for_each(|&code| cpu.invalidate(code));
            cpu.clear_entry(tree.anchor.entry);
            tree.anchor.set_compiled(false);
        }
        cpu.is_some()
    }
}
