//! From a finished recording to installed code. Invariant: a trace that the CPU has is among the JIT's, in its tree.

use crate::explain::Birth;
use crate::jit::Jit;
use crate::optimize::{self, Optimized, references};
use crate::record::{Origin, Recorder};
use crate::resume::PackedExits;
use crate::statistics::Abort;
use crate::tree::Compiled;
use sidewinder_backend::{ExitId, Op, Trace};
use std::rc::Rc;
use std::time::Instant;

/// A callee that leads to many stops being inlined.
fn blame_callee(parent: &Compiled, exit: ExitId) {
    let mut calls = parent.calls_at(exit);
    if let (Some(innermost), Some(_caller)) = (calls.next(), calls.next()) {
        innermost.position.counters().count_bridge();
    }
}

impl Jit {
    /// The recording's constants are all old.
    pub fn compile(&self, recorder: &mut Recorder) -> Result<(), Abort> {
        let (origin, tree) = (recorder.origin.clone(), recorder.origin.tree().clone());
        if !tree.is_valid.get() {
            return Err(Abort::Invalidated);
        }
        let records = recorder.optimizer.dynamic_records();
        let Optimized { trace, exits, notes, header } = optimize::sweep(&mut recorder.optimizer);
        let (cpu, optimized) = (self.cpu().expect("there is an anchor"), Instant::now());
        let code = cpu.compile(&trace, &self.descrs.borrow(), origin.gap()).map_err(|error| {
            self.should_retire.set(true);
            Abort::Backend(error)
        })?;
        // The code is installed, so it is too late to abandon it.
        let _half_done = scopeguard::guard_on_unwind((), |()| std::process::abort());
        self.count_trace(&origin, &trace);

        let mut constants: Vec<_> = references(&trace).chain(recorder.programs.drain(..)).collect();
        if let Some(header) = header {
            constants.extend(references(&tree.header.get_or_init(|| header).trace));
        }
        tree.codes.borrow_mut().push(code);
        let retries = match &origin {
            Origin::Anchor(_) => {
                tree.anchor.set_compiled(true);
                0
            }
            Origin::Exit(id, parent) => {
                blame_callee(parent, *id);
                parent.retries_at(*id)
            }
        };
        let story =
            self.explainer.as_ref().map(|it| it.compiled(self, recorder, Birth { code, trace, notes, optimized }));
        let (levels, links) = (recorder.take_levels(), std::mem::take(&mut recorder.links));
        let compiled = Compiled {
            tree,
            retries,
            escapes_known: self.escapes_known.get(),
            levels,
            packed_exits: PackedExits::new(&exits),
            exits: exits.iter().map(|_| Default::default()).collect(),
            constants,
            records,
            links,
            story,
        };
        self.traces.borrow_mut().insert(code.0, Rc::new(compiled));
        self.review_growth();
        Ok(())
    }

    fn count_trace(&self, origin: &Origin, trace: &Trace) {
        let mut statistics = self.statistics.borrow_mut();
        match origin {
            Origin::Exit(..) => statistics.bridges += 1,
            Origin::Anchor(tree) if tree.anchor.is_call => statistics.functions += 1,
            Origin::Anchor(_) => statistics.loops += 1,
        }
        statistics.bridges_into_loops += u64::from(trace.insts.last().is_some_and(|end| end.op == Op::JumpToLabel));
    }
}
