//! Decides what runs next: compiled code, the tracer, the blackhole or the interpreter.
//!
//! Invariant: whenever one of these functions returns `Flow::Resume`, the call that it was given has a real frame on top
//! of the stack, and counts against the call limit, even if its trace had neither.

use crate::Frame;
use crate::anchor::Anchor;
use crate::hints::add_calls_left;
use crate::jit::{Jit, jit};
use crate::machine::Machine;
use crate::optimize::{self, Optimized};
use crate::portal::{COMPILED, Counters, Flow, Position};
use crate::record::{Origin, Recorder};
use crate::report::{self, Abort};
use crate::resume::Exit;
use sidewinder_backend::{Finished, Gap, MAX_ARGUMENTS, Outcome, Type};
use sidewinder_gc::Value;
use sidewinder_gc::raw::Cx;
use std::rc::Rc;

/// In one tree. Code that keeps meeting new classes would otherwise be compiled for ever.
const MAX_BRIDGES: u32 = 256;

impl Jit {
    /// The interpreter has reached a place that is compiled, or hot.
    #[inline(never)]
    pub fn enter(&'static self, cx: Cx, position: Position, frame: Frame, is_call: bool) -> Flow<Finished> {
        assert!(frame.is_topmost(), "a portal has pushed a frame and not popped it");
        let (counters, index) = (position.counters(), Counters::index(position.pc, is_call));
        let state = counters.get(index);
        if state & COMPILED != 0 {
            return self.run(cx, &self.anchor_at(sidewinder_backend::EntryId(state - COMPILED)), frame);
        }
        counters.set(index, 0);
        match self.anchor(position, is_call, frame.len()).filter(|anchor| anchor.patience.should_trace()) {
            Some(anchor) => self.with_machine(|machine| {
                machine.start(&anchor, frame);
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
        let cpu = self.cpu().expect("something has been compiled");
        // SAFETY: the traces are the tracer's, which keeps their constants alive, and the arguments are the anchor's.
        match unsafe { cpu.run(anchor.entry, &arguments[..slots.map_or(0, <[_]>::len)]) } {
            Outcome::Finished(finished) => {
                add_calls_left(-i64::from(slots.is_some()));
                Flow::Return(finished)
            }
            Outcome::Left(gap) => self.cross(cx, gap).1,
        }
    }

    /// Carries on where compiled code could not. Also returns the anchor whose call that is.
    fn cross(&'static self, cx: Cx, gap: Gap) -> (Rc<Anchor>, Flow<Finished>) {
        let cpu = self.cpu().expect("something has been compiled");
        self.with_machine(|machine| {
            cpu.take_values(&mut machine.exit_values);
            match gap {
                Gap::Exit(id) => {
                    let exit = self.exits.borrow()[id.0 as usize].clone();
                    self.statistics.borrow_mut().exits += 1;
                    let recorder = self.wants_bridge(&exit).then(|| Recorder::new(Origin::Exit(id, exit.clone())));
                    exit.rebuild(machine, recorder);
                    (exit.tree.anchor.clone(), machine.run(cx))
                }
                Gap::Entry(entry) => {
                    let anchor = self.anchor_at(entry);
                    if let Some(slots) = &anchor.arguments {
                        let frame = Frame::push(anchor.frame_length);
                        // SAFETY: an entry's arguments are values, and nothing has collected since they were passed.
                        slots
                            .iter()
                            .zip(&machine.exit_values)
                            .for_each(|(&slot, &bits)| frame.set(slot, unsafe { Value::from_bits(bits) }));
                        add_calls_left(-1);
                    }
                    let ((counters, index), frame) = (anchor.counter(), Frame::topmost(anchor.frame_length));
                    let flow = match counters.tick(index) {
                        true => self.enter(cx, anchor.position, frame, anchor.is_call),
                        false => Flow::Resume(anchor.position.pc),
                    };
                    (anchor, flow)
                }
            }
        })
    }

    fn wants_bridge(&self, exit: &Exit) -> bool {
        let failures = exit.failures.get();
        exit.failures.set(if failures < self.thresholds.guard { failures + 1 } else { 0 });
        let has_room = exit.tree.is_current() && exit.tree.anchor.bridges.get() < MAX_BRIDGES;
        failures >= self.thresholds.guard && exit.may_bridge && has_room && exit.patience.should_trace()
    }

    fn with_machine<R>(&self, action: impl FnOnce(&mut Machine) -> R) -> R {
        let mut machine = self.machines.borrow_mut().pop().unwrap_or_default();
        let result = action(&mut machine);
        self.machines.borrow_mut().push(machine);
        result
    }

    /// Turns a finished recording, whose constants are all old, into installed code.
    pub fn compile(&self, recorder: &mut Recorder) -> Result<(), Abort> {
        let (origin, watcher) = (recorder.origin.clone(), recorder.watcher.clone());
        let is_stale = matches!(&origin, Origin::Exit(_, exit) if !exit.tree.is_current());
        if watcher.invalid.get() || is_stale {
            return Err(Abort::Invalidated);
        }
        let Optimized { trace, exits, notes } = optimize::sweep(&mut recorder.optimizer);
        let cpu = self.cpu().expect("there is an anchor");
        let code = cpu.compile(&trace, &self.descrs.borrow(), origin.gap()).map_err(Abort::Backend)?;
        report::compiled(self, code, &origin, &trace, &notes);

        let references = trace.constants.iter().filter(|constant| constant.ty == Type::Value);
        // SAFETY: the recorder has kept them alive until now.
        self.kept.borrow_mut().extend(references.map(|constant| unsafe { Value::from_bits(constant.bits) }));
        let (anchor, tree) = (origin.anchor(), recorder.take_tree());
        let exits = exits.into_iter().enumerate().map(|(index, state)| Rc::new(Exit::new(state, &tree, index == 0)));
        self.exits.borrow_mut().extend(exits);
        watcher.installed.replace(Some((code, anchor.clone(), anchor.generation.get())));
        match origin {
            Origin::Anchor(_) => anchor.set_compiled(true),
            Origin::Exit(..) => anchor.bridges.set(anchor.bridges.get() + 1),
        }
        Ok(())
    }
}

/// Finishes a call that one trace made of another, when the callee leaves compiled code.
///
/// # Safety
/// The CPU calls it, with its own references rooted.
pub(crate) unsafe fn complete(gap: Gap) -> Finished {
    // SAFETY: the caller's promise.
    let cx = unsafe { Cx::assume() };
    let base = sidewinder_gc::raw::thread().stack_top.get();
    let (anchor, flow) = jit().cross(cx, gap);
    // SAFETY: the frame starts at the old top, or ends there if the caller pushed it.
    let frame = unsafe { Frame::at(base.wrapping_sub(anchor.real_slots()), anchor.frame_length) };
    let finished = anchor.position.finish(cx, frame, flow);
    if anchor.arguments.is_some() {
        frame.pop();
        add_calls_left(1);
    }
    finished
}
