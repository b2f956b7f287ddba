//! Decides what runs next: compiled code, the tracer, the blackhole or the interpreter.
//!
//! Invariant: whenever one of these functions returns `Flow::Resume`, the call that it was given has a real frame on
//! top of the stack, and counts against the call limit, even if its trace had neither.

use crate::anchor::Anchor;
use crate::counters::Lesson;
use crate::depth::add_calls_left;
use crate::explain::{Activity, Cause, doing};
use crate::inspect::{Host, hosted_by, with_call};
use crate::jit::{Jit, jit};
use crate::machine::Machine;
use crate::portal::{Flow, Position};
use crate::record::{Origin, Recorder};
use crate::resume::{Departure, Forced};
use crate::stack_state::StackState;
use crate::tree::{Compiled, Crowding, Tree};
use crate::{Counters, Frame};
use sidewinder_backend::{EntryId, ExitId, Finished, Gap, MAX_ARGUMENTS, Outcome};
use sidewinder_gc::Value;
use sidewinder_gc::raw::{Cx, thread};

/// A promoted value that is always new would otherwise take all of a tree's bridges.
const MAX_RETRIES: u32 = 32;
/// Only what [`promote`](crate::promote) insists on gets this far.
const ERRATIC_RETRIES: u32 = 10;

impl Jit {
    /// The interpreter has reached a place that is compiled, or hot.
    #[inline(never)]
    pub fn enter(&'static self, cx: Cx, position: Position, frame: Frame, is_call: bool) -> Flow<Finished> {
        assert!(frame.is_topmost(), "a portal has pushed a frame and not popped it");
        let (counters, index) = (position.counters(), Counters::index(position.pc, is_call));
        let anchor = match counters.compiled(index) {
            Some(entry) => Some(self.anchor_for(EntryId(entry), position)),
            None => self.anchor(position, is_call, frame.len()),
        };
        anchor.iter().for_each(|anchor| anchor.last_used.set(self.epoch.get()));
        if self.should_retire.get() {
            self.retire(cx);
        }
        if let Some(anchor) = anchor.as_ref().filter(|_| counters.compiled(index).is_some()) {
            return self.run(cx, anchor, frame);
        }
        counters.set_compiled(index, None);
        match anchor.filter(|anchor| anchor.patience.should_trace()) {
            Some(anchor) => self.with_machine(|machine| {
                machine.start(Recorder::new(Origin::Anchor(Tree::new(anchor))), frame);
                machine.run(cx)
            }),
            None => Flow::Resume(position.pc),
        }
    }

    fn run(&'static self, cx: Cx, anchor: &Anchor, frame: Frame) -> Flow<Finished> {
        assert!(frame.len() == anchor.frame_length, "every frame of one program must have the same length");
        let (mut arguments, slots) = ([0; MAX_ARGUMENTS], anchor.arguments.as_deref());
        if let Some(slots) = slots {
            arguments.iter_mut().zip(slots).for_each(|(argument, &slot)| *argument = frame.get(slot).bits());
            frame.pop();
            add_calls_left(1);
        }
        let (cpu, count) = (self.cpu().expect("something has been compiled"), slots.map_or(0, <[_]>::len));
        // SAFETY: the traces are the tracer's, which keeps their constants alive, and the arguments are the anchor's.
        let outcome = hosted_by(Host::COMPILED, || unsafe { cpu.run(anchor.entry, &arguments[..count]) });
        anchor.last_used.set(self.epoch.get());
        match outcome {
            Outcome::Finished(finished) => {
                add_calls_left(-i64::from(slots.is_some()));
                Flow::Return(finished)
            }
            Outcome::Left(gap) => self.cross(cx, gap),
        }
    }

    /// Carries on where compiled code could not.
    fn cross(&'static self, cx: Cx, gap: Gap) -> Flow<Finished> {
        self.with_machine(|machine| {
            let token = self.cpu().expect("something has been compiled").take_values(&mut machine.exit_values);
            match gap {
                Gap::Exit(id) => {
                    let forced = token.map(|token| {
                        StackState::current().with_mut(|state| state.forced.remove(token.get() as usize - 1))
                    });
                    doing(Activity::Leaving, || self.resume(machine, id, forced.as_ref()));
                    machine.run(cx)
                }
                Gap::Entry(entry) => self.arrive(cx, &self.anchor_at(entry), &machine.exit_values),
            }
        })
    }

    /// A trace has called an anchor that has none, or jumped to it.
    fn arrive(&'static self, cx: Cx, anchor: &Anchor, arguments: &[u64]) -> Flow<Finished> {
        if let Some(slots) = &anchor.arguments {
            let frame = Frame::push(anchor.frame_length);
            // SAFETY: an entry's arguments are values, and nothing has collected since they were passed.
            slots.iter().zip(arguments).for_each(|(&slot, &bits)| frame.set(slot, unsafe { Value::from_bits(bits) }));
            add_calls_left(-1);
        }
        let (counters, index) = anchor.counter();
        if counters.tick(index) {
            return self.enter(cx, anchor.position, Frame::topmost(anchor.frame_length), anchor.is_call);
        }
        Flow::Resume(anchor.position.pc)
    }

    /// Loads `machine` with the state at a failed guard, and with a recorder if that is due a bridge.
    fn resume(&self, machine: &mut Machine, id: ExitId, forced: Option<&Forced>) {
        let trace = self.compiled(id.code);
        let (exit, anchor) = (trace.exit(id), &trace.tree.anchor);
        self.statistics.borrow_mut().exits += 1;
        anchor.last_used.set(self.epoch.get());
        let is_frequent = exit.failures.get() >= self.thresholds.get().guard;
        exit.failures.set(if is_frequent { 0 } else { exit.failures.get() + 1 });
        if let Some(forced) = forced.filter(|_| is_frequent) {
            forced.culprits.iter().for_each(|&culprit| self.learn_escape(culprit));
            if trace.escapes_known != self.escapes_known.get() {
                self.invalidate(&trace.tree, Cause::FrameEscapes, forced.culprits.first().copied());
            }
        }
        if is_frequent && trace.retries_at(id) >= ERRATIC_RETRIES {
            self.learn_erratic(&trace, id);
        }
        let recorder =
            (is_frequent && wants_bridge(&trace, id)).then(|| Recorder::new(Origin::Exit(id, trace.clone())));
        let stack = Frame::extend_stack(anchor.real_slots(), exit.data.state.stack_height);
        machine.reset(stack, recorder);
        machine.rebuild(&exit.data, &trace.levels, stack, forced);
        add_calls_left(i64::from(anchor.arguments.is_none()) - machine.stack.calls.len() as i64);
        if let Some((explainer, story)) = self.explainer.as_ref().zip(trace.story.as_ref()) {
            machine.stack.calls.last().into_iter().for_each(|&call| explainer.exited(story, id.guard, call));
        }
    }

    /// Notes that what the instruction at `position` calls looks at its frame.
    pub fn learn_escape(&self, position: Position) {
        let is_news = position.counters().learn(position.pc, Lesson::FrameEscapes);
        self.escapes_known.set(self.escapes_known.get() + u64::from(is_news));
    }

    /// Has the tree traced again, if the guest can do without the promotion that keeps failing at this exit.
    fn learn_erratic(&self, trace: &Compiled, id: ExitId) {
        let culprit = trace.calls_at(id).next().map(|call| call.position);
        let heeding = culprit.filter(|position| position.counters().knows(position.pc, Lesson::HeedsErratic));
        if heeding.is_some_and(|position| position.counters().learn(position.pc, Lesson::Erratic)) {
            self.invalidate(&trace.tree, Cause::Erratic, culprit);
        }
    }

    pub fn with_machine<R>(&self, action: impl FnOnce(&mut Machine) -> R) -> R {
        let idle = self.machines.borrow_mut().pop().unwrap_or_default();
        let (machine, result) = StackState::lend(idle, action);
        self.machines.borrow_mut().push(machine);
        result
    }
}

fn wants_bridge(trace: &Compiled, id: ExitId) -> bool {
    let (exit, tree) = (trace.exit(id), &trace.tree);
    let has_room = tree.is_valid.get() && tree.crowding() < Crowding::Full && trace.retries_at(id) <= MAX_RETRIES;
    exit.data.state.departure != Departure::ForGood && has_room && exit.patience.should_trace()
}

/// Finishes a call that one trace made of another, when the callee leaves compiled code.
///
/// # Safety
/// The CPU calls it, with its own references rooted.
pub(crate) unsafe fn complete(gap: Gap) -> Finished {
    let anchor = match gap {
        Gap::Entry(entry) => jit().anchor_at(entry),
        Gap::Exit(exit) => jit().compiled(exit.code).tree.anchor.clone(),
    };
    // SAFETY: the caller's promise. The frame will start at the top of the stack, or ends there if the caller pushed
    // it.
    let (cx, frame) = unsafe {
        (Cx::assume(), Frame::at(thread().stack.top.get().wrapping_sub(anchor.real_slots()), anchor.frame_length))
    };
    let position = anchor.position;
    let finished = with_call(frame, position, || position.finish(cx, frame, jit().cross(cx, gap)));
    if anchor.arguments.is_some() {
        frame.pop();
        add_calls_left(1);
    }
    finished
}
