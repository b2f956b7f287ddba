//! How the machine tells its recorder things. Invariant: a recorder never acts for real, so whatever goes wrong in it, a panic
//! included, the machine can drop it and go on as the blackhole.

use super::{Machine, Stack};
use crate::jit::jit;
use crate::record::Recorder;
use crate::statistics::Abort;
use sidewinder_backend::CompileError;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl Machine {
    /// `None` if there is no recorder, or no longer.
    #[inline(always)]
    pub(crate) fn record<R>(&mut self, action: impl FnOnce(&mut Recorder, &mut Stack) -> R) -> Option<R> {
        let (recorder, stack) = (self.recorder.as_deref_mut()?, &mut self.stack);
        catch_unwind(AssertUnwindSafe(|| action(recorder, stack))).map_err(|panic| self.contain(panic)).ok()
    }

    #[cold]
    fn contain(&mut self, panic: Box<dyn Any + Send>) {
        if !jit().options.contains_panics {
            resume_unwind(panic);
        }
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        self.abort(&Abort::Panicked(message.unwrap_or("it gave no message").to_owned()));
    }

    pub(crate) fn abort(&mut self, reason: &Abort) {
        if let Some(recorder) = self.recorder.take() {
            // A trace that the backend refuses is this crate's fault, so tests must not pass over it.
            debug_assert!(!matches!(reason, Abort::Backend(CompileError::Invalid(_))), "{reason}");
            let position = self.stack.calls.last().map_or(recorder.origin.anchor().position, |call| call.position);
            jit().statistics.borrow_mut().aborts += 1;
            jit().explainer.iter().for_each(|explainer| explainer.aborted(reason, position, &recorder.effort));
            recorder.origin.patience().back_off();
        }
    }
}
