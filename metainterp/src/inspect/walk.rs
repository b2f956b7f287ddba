//! Reading and writing the frames of active calls.
//!
//! Invariant: no trace goes on after its assumptions about a frame are broken. Writing a slot, or reading one that
//! holds a virtual object, forces the compiled activation, or spoils the recording. Any other read costs it nothing.

use super::{Host, calls, position_of};
use crate::Frame;
use crate::jit::jit;
use crate::machine::{GuestCall, Machine};
use crate::portal::Position;
use crate::resume::{ExitState, Recipe};
use crate::stack_state::StackState;
use crate::tree::Compiled;
use sidewinder_backend::{Cpu, ExitId, Waiting};
use sidewinder_gc::Value;
use sidewinder_gc::raw::{Cx, thread};
use std::cell::Cell;
use std::num::NonZeroU32;

/// An active call. Its slots are those of its frame, the hidden one, and those that it has pushed since.
pub(super) struct Found<'a> {
    pub position: Position,
    pub frame_length: usize,
    pub slot_count: usize,
    home: Home<'a>,
}

enum Home<'a> {
    /// With the machine that hosts it, if one does.
    Stack(Frame, Option<&'a Machine>),
    /// With where its slots start among the activation's.
    Compiled(&'a Activation<'a>, usize),
}

/// Of compiled code, waiting at a `guard_not_forced`.
struct Activation<'a> {
    cpu: &'a dyn Cpu,
    waiting: Cell<Waiting>,
    trace: &'a Compiled,
    exit: &'a ExitState,
}

/// Shows `visit` each active call, the innermost first, until it answers. It must not collect.
pub(super) fn find_call<R>(_: Cx, mut visit: impl FnMut(&Found) -> Option<R>) -> Option<R> {
    let (mut end, mut callee) = (thread().stack.top.get() as u64, None);
    let mut on_stack = |position, frame: Frame, host| {
        let slot_count = (std::mem::replace(&mut end, frame.address()) - frame.address()) as usize / size_of::<Value>();
        // SAFETY: these slots lie below the top of the stack.
        let slots = unsafe { Frame::at(frame.address() as *mut Value, slot_count) };
        Found { position, frame_length: frame.len(), slot_count, home: Home::Stack(slots, host) }
    };
    calls().find_map(|call| match call.data.host.get() {
        Host::INTERPRETER => {
            // SAFETY: that is its frame.
            let frame = unsafe { Frame::at(call.floor, call.data.frame_length) };
            visit(&on_stack(position_of(call), frame, None))
        }
        Host::COMPILED => loop {
            let cpu = jit().cpu().expect("something has been compiled");
            // SAFETY: the caller may collect, and the activations that it has seen are still waiting.
            let waiting = unsafe { cpu.waiting(callee) }.expect("compiled code is running");
            callee = Some(waiting);
            // One with no guard has handed its call over to another trace.
            let found = waiting.guard.and_then(|guard| find_in_activation(cpu, waiting, guard, &mut visit));
            if found.is_some() || waiting.is_outermost {
                break found;
            }
        },
        Host(machine) => {
            // SAFETY: a machine that hosts a call is waiting for the caller, and is not borrowed meanwhile.
            let machine = unsafe { &*machine };
            machine
                .stack
                .calls
                .iter()
                .rev()
                .find_map(|&call @ GuestCall { position, .. }| visit(&on_stack(position, call.frame(), Some(machine))))
        }
    })
}

fn find_in_activation<R>(
    cpu: &dyn Cpu,
    waiting: Waiting,
    guard: ExitId,
    visit: &mut impl FnMut(&Found) -> Option<R>,
) -> Option<R> {
    let trace = &*jit().compiled(guard.code);
    let activation = Activation { cpu, waiting: Cell::new(waiting), trace, exit: &trace.exit(guard).data };
    let mut end = activation.exit.state.stack_height;
    trace.levels.chain(activation.exit.state.level).filter_map(|level| level.call).find_map(|call| {
        let (first, position) = (call.frame().address() as usize / size_of::<Value>(), call.position);
        visit(&Found {
            position,
            frame_length: call.frame().len(),
            slot_count: std::mem::replace(&mut end, first) - first,
            home: Home::Compiled(&activation, first),
        })
    })
}

impl Found<'_> {
    /// What the slot holds, for comparing it. `None` if that is an object which nothing can have seen yet.
    pub fn peek(&self, slot: usize) -> Option<Value> {
        assert!(slot < self.slot_count, "frame index out of range");
        match self.home {
            Home::Stack(slots, host) => {
                Some(slots.get(slot)).filter(|_| host.is_none_or(|machine| !machine.has_virtual_in(slots, slot)))
            }
            Home::Compiled(activation, first) => activation.peek(first + slot),
        }
    }

    pub fn get(&self, slot: usize) -> Value {
        self.peek(slot).unwrap_or_else(|| self.expose(slot, |content| *content))
    }

    pub fn set(&self, slot: usize, value: Value) {
        assert!(slot < self.slot_count, "frame index out of range");
        self.expose(slot, |content| *content = value);
    }

    fn expose<R>(&self, slot: usize, action: impl FnOnce(&mut Value) -> R) -> R {
        match self.home {
            Home::Stack(slots, host) => {
                host.into_iter().for_each(|machine| machine.disturb(self.position));
                let mut content = slots.get(slot);
                let result = action(&mut content);
                slots.set(slot, content);
                thread().stack.note_write((slots.address() as *mut Value).wrapping_add(slot));
                result
            }
            Home::Compiled(activation, first) => {
                let (key, position) = (activation.force(), self.position);
                StackState::current().with_mut(|state| {
                    let forced = &mut state.forced[key];
                    if !forced.culprits.contains(&position) {
                        forced.culprits.push(position);
                    }
                    action(&mut forced.slots[first + slot])
                })
            }
        }
    }
}

impl Activation<'_> {
    /// Its key among the stack's forced ones.
    fn forced(&self) -> Option<usize> {
        Some(self.waiting.get().token?.get() as usize - 1)
    }

    fn input(&self, index: usize) -> u64 {
        // SAFETY: it is waiting for as long as the walk goes on.
        unsafe { self.cpu.peek(self.waiting.get(), index) }
    }

    /// `None` for a virtual object.
    fn evaluate(&self, recipe: Recipe) -> Option<u64> {
        Some(match recipe {
            Recipe::Constant(constant) => constant.bits,
            Recipe::Live(index) => self.input(index as usize),
            Recipe::Computed(index) => {
                let (op, [a, b]) = self.exit.computations[index as usize];
                // SAFETY: the collector keeps what a waiting activation holds up to date.
                unsafe { op.evaluate([self.evaluate(a)?, self.evaluate(b)?, 0]) }
            }
            Recipe::Virtual(_) => return None,
        })
    }

    /// What a slot holds if the trace has not written it.
    fn memory(&self, slot: usize) -> Value {
        let top = self.exit.state.stack_top.and_then(|top| self.evaluate(top));
        match (top, self.trace.tree.anchor.real_slots().checked_sub(slot)) {
            // SAFETY: the real root frame ends there.
            (Some(top), Some(depth @ 1..)) => unsafe { (top as *const Value).sub(depth).read() },
            _ => Value::NULL,
        }
    }

    fn peek(&self, slot: usize) -> Option<Value> {
        match (self.forced(), self.exit.state.slot(slot)) {
            (Some(key), _) => Some(StackState::current().with(|state| state.forced[key].slots[slot])),
            // SAFETY: a slot's recipe makes a value.
            (None, Some(recipe)) => self.evaluate(recipe).map(|bits| unsafe { Value::from_bits(bits) }),
            (None, None) => Some(self.memory(slot)),
        }
    }

    fn force(&self) -> usize {
        if self.waiting.get().token.is_none() {
            let forced = jit().with_machine(|machine| {
                machine.exit_values = (0..self.exit.inputs.len()).map(|index| self.input(index)).collect();
                machine.force(self.exit, |slot| self.memory(slot))
            });
            let (key, mut waiting) =
                (StackState::current().with_mut(|state| state.forced.insert(forced)), self.waiting.get());
            let token = *waiting.token.insert(NonZeroU32::MIN.saturating_add(key as u32));
            // SAFETY: it is waiting for as long as the walk goes on.
            unsafe { self.cpu.force(waiting, token) };
            self.waiting.set(waiting);
            jit().statistics.borrow_mut().forced += 1;
        }
        self.forced().expect("it has a token")
    }
}
