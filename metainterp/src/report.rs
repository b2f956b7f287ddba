//! How the JIT explains itself: each event is counted, and written to the `log` crate with its place in the guest.

use crate::jit::{Jit, jit};
use crate::portal::Position;
use crate::record::Origin;
use sidewinder_backend::{CodeId, CompileError, Trace};
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Traces that start at a loop's header, or where other traces link.
    pub loops: u64,
    /// Traces that start at a call.
    pub functions: u64,
    pub bridges: u64,
    pub aborts: u64,
    pub invalidations: u64,
    /// Guard failures that left compiled code.
    pub exits: u64,
}

/// Of the engine that this thread has entered.
pub fn statistics() -> Statistics {
    *jit().statistics.borrow()
}

/// Why a recording was dropped. The program runs on.
#[derive(Debug)]
pub(crate) enum Abort {
    PromotedNewObject,
    InstructionTooLong,
    StackFull,
    Invalidated,
    Backend(CompileError),
}

impl fmt::Display for Abort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Abort::PromotedNewObject => f.write_str("it would be specialized to an object that it has just made"),
            Abort::InstructionTooLong => f.write_str("one instruction unrolled past the length limit"),
            Abort::StackFull => f.write_str("a stack is nearly full"),
            Abort::Invalidated => f.write_str("something that it assumed changed while it was recorded"),
            Abort::Backend(error) => error.fmt(f),
        }
    }
}

pub(crate) fn wants_notes() -> bool {
    log::log_enabled!(log::Level::Info)
}

pub(crate) fn compiled(jit: &Jit, code: CodeId, origin: &Origin, trace: &Trace, notes: &[(usize, Rc<str>)]) {
    let mut statistics = jit.statistics.borrow_mut();
    let (counter, kind) = match origin {
        Origin::Exit(..) => (&mut statistics.bridges, "bridge"),
        Origin::Anchor(anchor) if anchor.is_call => (&mut statistics.functions, "function"),
        Origin::Anchor(_) => (&mut statistics.loops, "loop"),
    };
    *counter += 1;
    if wants_notes() {
        let from = match origin {
            Origin::Exit(exit, _) => format!("from exit {}", exit.0),
            Origin::Anchor(anchor) => format!("at entry {}, {}", anchor.entry.0, anchor.position.describe()),
        };
        let (descrs, first_exit) = (jit.descrs.borrow(), jit.exits.borrow().len());
        let exits = trace.insts.iter().enumerate().filter(|(_, inst)| inst.op.is_guard()).map(|(index, _)| index);
        let exits: Vec<_> = exits.collect();
        let text = trace.display(&descrs).with_comments(
            |index| {
                notes
                    .iter()
                    .skip(notes.partition_point(|note| note.0 < index))
                    .take_while(|note| note.0 == index)
                    .last()
                    .map(|note| note.1.to_string())
            },
            |index| exits.binary_search(&index).ok().map(|number| format!("exit {}", first_exit + number)),
        );
        log::info!("# trace {}: {kind} {from}\n{text}", code.0);
    }
}

pub(crate) fn aborted(jit: &Jit, reason: &Abort, position: Position) {
    // A trace that the backend refuses is this crate's fault, so tests must not pass over it.
    debug_assert!(!matches!(reason, Abort::Backend(CompileError::Invalid(_))), "{reason}");
    jit.statistics.borrow_mut().aborts += 1;
    log::info!("# abort: {reason}, at {}", position.describe());
}

pub(crate) fn invalidated(jit: &Jit, code: CodeId, position: Position) {
    jit.statistics.borrow_mut().invalidations += 1;
    log::info!("# invalidate trace {}, which starts at {}", code.0, position.describe());
}
