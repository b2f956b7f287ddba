//! Chains of `yield from` and `await`. Resuming the outermost generator of one resumes the innermost directly, so an item
//! costs the same at any depth.
//!
//! Invariant: those that are passed over stay suspended, and the outermost is marked as bypassed meanwhile. From that,
//! Python is told that they are running, and are the callers of the innermost.

use crate::prelude::*;

#[traced]
impl Generator {
    /// Whether its delegate is a generator that delegates in turn, or is running.
    #[inline(always)]
    pub(super) fn has_busy_delegate(self) -> bool {
        let Some(delegate) = Generator::of(self.delegate()) else { return false };
        !delegate.delegate().is_null() || delegate.progress() == Progress::Running
    }

    #[residual]
    pub(super) fn resume_chain(self, cx: Cx, sent: Value, thrown: Option<Exception>) -> Result<Step> {
        let mut current = self.last_delegate();
        if current.progress() == Progress::Running && self.is_running() {
            return Err(self.misuse(Type::ValueError, "{} already executing"));
        } else if current.progress() == Progress::Running || thrown.is_some() || vm().hooks().are_set() {
            // Each delegate will come here in turn, and need not search again.
            if let Some(delegate) = Generator::of(self.delegate())
                && current != self
                && current != delegate
            {
                delegate.set_innermost(Some(current));
            }
            return self.resume_itself(cx, sent, thrown);
        }
        let (mut sent, mut thrown) = (sent, thrown);
        while current != self
            && let Some(delegator) = current.waiting_delegator()
        {
            self.set_innermost(Some(current));
            self.set_is_bypassed(true);
            current.set_consumer(self.consumer());
            let outcome = current.resume_itself(cx, sent, thrown);
            current.set_consumer(None);
            self.set_is_bypassed(false);
            (sent, thrown) = match outcome {
                Ok(step) if step.yielded => return outcome,
                Ok(step) => (step.value, None),
                Err(error) => (NONE, Some(error)),
            };
            delegator.set_delegate(Value::NULL);
            current = delegator;
        }
        self.set_innermost(None);
        self.resume_itself(cx, sent, thrown)
    }
}

impl Generator {
    /// The suspended generator that is waiting for this one.
    fn waiting_delegator(self) -> Option<Generator> {
        self.delegator().filter(|outer| outer.progress() == Progress::Suspended && outer.delegate() == self.value())
    }

    /// As far down its chain as nothing would miss the frames above. One that is handling an exception would be missed.
    fn last_delegate(self) -> Generator {
        let is_live = |inner: &Generator| matches!(inner.progress(), Progress::Suspended | Progress::Running);
        let next = |&outer: &Generator| {
            let inner = Generator::of(outer.delegate()).filter(is_live)?;
            (inner.waiting_delegator() == Some(outer) && outer.handled() == NONE).then_some(inner)
        };
        let known = self.innermost().filter(|inner| is_live(inner) && inner.waiting_delegator().is_some());
        std::iter::successors(known.or(Some(self)), next).last().unwrap_or(self)
    }

    /// The outermost of its chain, if the innermost is running in place of that.
    fn bypassed_root(self) -> Option<Generator> {
        std::iter::successors(Some(self), |inner| inner.waiting_delegator()).find(|outer| outer.is_bypassed())
    }

    /// As Python sees it.
    pub fn is_running(self) -> bool {
        self.progress() == Progress::Running || self.progress() == Progress::Suspended && self.bypassed_root().is_some()
    }
}

/// The caller of a generator's frame, if that is part of a chain which has been bypassed.
#[residual]
pub(super) fn caller_in_chain(cx: Cx, frame: FrameObject) -> Option<FrameObject> {
    let generator = generator_of(cx, frame)?;
    let root = generator.bypassed_root()?;
    if root == generator { root.innermost()?.frame(cx)?.caller(cx) } else { generator.delegator()?.frame(cx) }
}
