//! The native side of a portal: counting calls and back edges, and handing over to the driver when one is hot.
//!
//! Invariant: while a portal runs, its frame is the topmost at each merge point, it counts as one call, and it is the
//! innermost of the calls that `inspect` knows, which keeps its code alive. The code never moves, so the dispatch loop
//! has nothing to root.

use crate::depth::add_calls_left;
use crate::explain::{Described, Location};
use crate::inspect::{detach, innermost_pc, with_call};
use crate::jit::jit;
use crate::stage::Scalar;
use crate::{Counters, Data, Frame};
use sidewinder_backend::Finished;
use sidewinder_gc::raw::{Cx, Reference};
use sidewinder_gc::{Handle, Value};
use std::any::TypeId;

/// The code that a portal runs, which must be an `#[object(old)]`. With the pc, it says where a trace starts.
/// Only one portal may run it.
pub trait Program: Handle + Scalar {
    /// The same object each time, which no other program has.
    fn counters(self) -> Counters;

    /// Whether the guest may still read `slot` when it is about to run the instruction at `pc`. Traces drop the others.
    fn is_live(self, _pc: usize, _slot: usize) -> bool {
        true
    }

    /// Whether paths meet at `pc`. Traces that have many bridges are joined there.
    fn is_join(self, _pc: usize) -> bool {
        false
    }

    /// If not, traces call it, and it has traces of its own.
    fn may_inline(self) -> bool {
        true
    }

    /// Where `pc` is in the source. This and the methods below are only for reports. They may allocate.
    fn locate(self, pc: usize) -> Location {
        Location::new("?", 0, &format!("instruction {pc}"), "")
    }

    /// The whole file that it is in.
    fn source(self) -> Option<String> {
        None
    }

    /// The slots that the instruction at `pc` reads. When a guard fails there, a change in one is given as the reason.
    fn operands(self, _pc: usize) -> Vec<usize> {
        Vec::new()
    }

    /// The variable or the expression that one of those holds.
    fn slot_name(self, _pc: usize, _slot: usize) -> Option<String> {
        None
    }

    /// What the guest would call the type of a value in one.
    fn kind_of(value: Value) -> String {
        match value.object() {
            _ if value.is_float() => "float".into(),
            Some(object) => object.record().name().to_string(),
            None => if value.int().is_some() { "int" } else { "a constant" }.into(),
        }
    }

    /// Why else a guard of the instruction at `pc` would fail, such as "the loop has ended".
    fn surprise(self, _pc: usize) -> Option<&'static str> {
        None
    }
}

#[diagnostic::on_unimplemented(message = "a portal returns `Result<Value, E>`, where `E` is `Value` or a handle")]
pub trait PortalResult: Data {
    fn finished(self) -> Finished;
    /// # Safety
    /// It is a live result of this type.
    unsafe fn from_finished(finished: Finished) -> Self;
}

impl<E: Scalar + Into<Value>> PortalResult for Result<Value, E> {
    #[inline(always)]
    fn finished(self) -> Finished {
        Finished { succeeded: self.is_ok().into(), value: self.unwrap_or_else(E::into).bits() }
    }

    #[inline(always)]
    unsafe fn from_finished(Finished { value, succeeded }: Finished) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::load(&[succeeded, value, value]) }
    }
}

pub trait Portal: 'static {
    type Code: Program;
    type Result: PortalResult;

    /// # Safety
    /// The module's invariant holds.
    unsafe fn interpret(cx: Cx, frame: Frame, code: Self::Code, pc: usize) -> Self::Result;
    fn stage();
}

/// Where a portal is about to run.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub portal: &'static PortalInfo,
    /// A reference, which never moves.
    pub code: u64,
    pub pc: usize,
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        (self.code, self.pc) == (other.code, other.pc)
    }
}

impl Eq for Position {}

impl std::hash::Hash for Position {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.code, self.pc).hash(state);
    }
}

/// A [`Portal`] without its types. Each function takes a live reference to that portal's kind of code.
pub(crate) struct PortalInfo {
    pub id: TypeId,
    pub stage: fn(),
    call: unsafe fn(Frame, u64, usize) -> Finished,
    interpret: unsafe fn(Frame, u64, usize) -> Finished,
    counters: unsafe fn(u64) -> Counters,
    is_live: unsafe fn(u64, usize, usize) -> bool,
    is_join: unsafe fn(u64, usize) -> bool,
    may_inline: unsafe fn(u64) -> bool,
    described: unsafe fn(u64) -> Box<dyn Described>,
}

#[inline(always)]
pub(crate) fn info<P: Portal>() -> &'static PortalInfo {
    const { assert!(P::Code::LAYOUT.born_old, "a portal's code must be an `#[object(old)]`") };
    // SAFETY: see `PortalInfo`. Only the driver and the machine call these, where they may collect.
    unsafe {
        &const {
            PortalInfo {
                id: TypeId::of::<P>(),
                stage: P::stage,
                call: |frame, code, pc| call::<P>(Cx::assume(), frame, handle(code), pc).finished(),
                interpret: |frame, code, pc| interpret::<P>(Cx::assume(), frame, handle(code), pc).finished(),
                counters: |code| handle::<P::Code>(code).counters(),
                is_live: |code, pc, slot| handle::<P::Code>(code).is_live(pc, slot),
                is_join: |code, pc| handle::<P::Code>(code).is_join(pc),
                may_inline: |code| handle::<P::Code>(code).may_inline(),
                described: |code| Box::new(handle::<P::Code>(code)),
            }
        }
    }
}

/// # Safety
/// `bits` refers to a live `H`.
unsafe fn handle<H: Handle>(bits: u64) -> H {
    // SAFETY: the caller's promise.
    unsafe { H::from_reference(Reference::from_bits(bits)) }
}

// A position is made only from a portal's own state, whose code the portal's caller, the machine or an anchor keeps.
impl Position {
    /// Runs a whole call, and pops its frame. May collect.
    pub fn call(self, _: Cx, frame: Frame) -> Finished {
        // SAFETY: see above.
        unsafe { (self.portal.call)(frame, self.code, self.pc) }
    }

    /// Runs the rest of the innermost call. May collect.
    pub fn finish(self, _: Cx, frame: Frame, flow: Flow<Finished>) -> Finished {
        match flow {
            // SAFETY: see above.
            Flow::Resume(pc) => unsafe { (self.portal.interpret)(frame, self.code, pc) },
            Flow::Return(finished) => finished,
        }
    }

    pub fn counters(self) -> Counters {
        // SAFETY: see above.
        unsafe { (self.portal.counters)(self.code) }
    }

    pub fn is_live(self, slot: usize) -> bool {
        // SAFETY: see above.
        unsafe { (self.portal.is_live)(self.code, self.pc, slot) }
    }

    pub fn is_join(self) -> bool {
        // SAFETY: see above.
        unsafe { (self.portal.is_join)(self.code, self.pc) }
    }

    pub fn may_inline(self) -> bool {
        // SAFETY: see above.
        unsafe { (self.portal.may_inline)(self.code) }
    }

    pub fn program(self) -> Value {
        // SAFETY: see above.
        unsafe { Value::from_bits(self.code) }
    }

    pub fn described(self) -> Box<dyn Described> {
        // SAFETY: see above.
        unsafe { (self.portal.described)(self.code) }
    }

    pub fn locate(self) -> Location {
        self.described().locate(self.pc)
    }
}

/// How a call goes on after a stretch of compiled code or of jitcode.
pub enum Flow<R> {
    Resume(usize),
    Return(R),
}

#[inline(never)]
pub fn call<P: Portal>(cx: Cx, frame: Frame, code: P::Code, pc: usize) -> P::Result {
    add_calls_left(-1);
    let position = Position { portal: info::<P>(), code: code.reference().bits(), pc };
    let result = with_call(
        frame,
        position,
        #[inline(always)]
        || match enter_if_hot::<P>(cx, frame, code, pc, true) {
            // SAFETY: this has established the module's invariant.
            Flow::Resume(pc) => unsafe { interpret::<P>(cx, frame, code, pc) },
            Flow::Return(result) => result,
        },
    );
    frame.pop();
    add_calls_left(1);
    result
}

/// # Safety
/// The module's invariant holds.
#[inline(always)]
unsafe fn interpret<P: Portal>(cx: Cx, frame: Frame, code: P::Code, pc: usize) -> P::Result {
    // SAFETY: the caller's promise.
    unsafe {
        let result = P::interpret(cx, frame, code, pc);
        detach(frame.with_hidden_slots(), innermost_pc().get());
        result
    }
}

/// Where a portal keeps the pc of its instruction in progress, for whoever looks at its call.
#[derive(Clone, Copy)]
pub struct PcCell(&'static std::cell::Cell<usize>);

sidewinder_gc::root_as_nothing!(PcCell);

impl PcCell {
    /// # Safety
    /// The module's invariant holds, and the portal keeps this to itself.
    #[inline(always)]
    pub unsafe fn innermost() -> PcCell {
        // SAFETY: the caller's promise.
        PcCell(unsafe { innermost_pc() })
    }

    #[inline(always)]
    pub fn set(self, pc: usize) {
        self.0.set(pc);
    }
}

#[inline(always)]
pub fn back_edge<P: Portal>(cx: Cx, frame: Frame, code: P::Code, pc: usize) -> Flow<P::Result> {
    cx.collect_if_due();
    enter_if_hot::<P>(cx, frame, code, pc, false)
}

#[inline(always)]
fn enter_if_hot<P: Portal>(cx: Cx, frame: Frame, code: P::Code, pc: usize, is_call: bool) -> Flow<P::Result> {
    if !code.counters().tick(Counters::index(pc, is_call)) {
        return Flow::Resume(pc);
    }
    match jit().enter(cx, Position { portal: info::<P>(), code: code.reference().bits(), pc }, frame, is_call) {
        Flow::Resume(pc) => Flow::Resume(pc),
        // SAFETY: this portal's code returned it.
        Flow::Return(finished) => Flow::Return(unsafe { P::Result::from_finished(finished) }),
    }
}
