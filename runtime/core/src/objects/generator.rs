//! Generators, coroutines and asynchronous generators, which share a layout. Invariant: a suspended one has a copy of
//! its frame, and the pc of a `Resume` instruction. It has a delegate unless it stopped at a `yield` of its own.
//!
//! Resuming one is an ordinary call that copies the slots in, so a trace inlines it, and may remove it altogether.

use crate::interpreter::run;
use crate::prelude::*;
use sidewinder_compiler::UnitKind;
use sidewinder_metainterp::{can_call, existing_frame_object, frame_object};

/// For [`unraisable`].
pub const CLOSING: &str = "while closing generator";

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum Progress {
    Created,
    Suspended,
    Running,
    Finished,
}

#[object]
pub struct Generator {
    #[immutable]
    pub code: Code,
    /// The first is not a register. It has the generator's names and its closer, unless those are its code's and none.
    #[immutable]
    pub(super) slots: Array,
    /// Its frame object, while it is suspended and has one.
    parked_frame: Option<FrameObject>,
    pc: usize,
    pub progress: Progress,
    /// For `Resume` to take.
    sent: Value,
    thrown: Option<Exception>,
    /// The iterator of a `yield from`, or null.
    pub delegate: Value,
    /// The generator that first made it its delegate.
    pub(super) delegator: Option<Generator>,
    /// The last of its chain of delegates to have been resumed in its place, and whether that is running now.
    pub(super) innermost: Option<Generator>,
    pub(super) is_bypassed: bool,
    /// What it may hand its items to, while it runs.
    pub(super) consumer: Option<Consumer>,
    /// What it was handling when it yielded.
    pub(super) handled: Value,
    /// Whether something will close it if it is abandoned: a finalizer, or the loop that owns it.
    pub has_closer: bool,
}

/// What resuming a generator, or a delegate, came to.
#[derive(Clone, Copy, Data, Root)]
pub struct Step {
    pub value: Value,
    /// If not, `value` was returned.
    pub yielded: bool,
}

#[traced]
impl Step {
    #[inline(always)]
    pub fn item(self) -> Option<Value> {
        if self.yielded { Some(self.value) } else { None }
    }
}

#[traced]
impl Generator {
    pub(crate) fn from_frame(frame: Frame, code: Code, pc: usize) -> Generator {
        let record = code.generator_type().class().instance_record();
        let generator = Generator::new_as(
            record,
            code,
            Array::new(frame.len()),
            None,
            pc,
            Progress::Created,
            NONE,
            None,
            Value::NULL,
            None,
            None,
            false,
            None,
            NONE,
            false,
        );
        if let Some(function) = Function::of(frame.get(0))
            && (function.name() != code.name() || function.qualified_name() != code.qualified_name())
        {
            generator.slots().set(0, Tuple::pair(function.name().value(), function.qualified_name().value()).value());
        }
        generator.save(frame);
        generator
    }

    fn save(self, frame: Frame) {
        let slots = self.slots();
        #[unroll]
        for index in 1..frame.len() {
            slots.set(index, frame.get(index));
        }
    }

    pub(crate) fn suspend(self, cx: Cx, frame: Frame, pc: usize) {
        if let Some(object) = existing_frame_object(cx) {
            self.set_parked_frame(Some(object));
        }
        self.save(frame);
        self.set_pc(pc);
        self.set_progress(Progress::Suspended);
        if self.has_cleanup_at(pc) && !self.has_closer() {
            self.close_when_abandoned();
        }
    }

    /// Makes the frame object that it had stand for the innermost call, which has just resumed it.
    #[inline(always)]
    pub(crate) fn reclaim_frame(self, cx: Cx) {
        if let Some(object) = self.parked_frame() {
            self.set_parked_frame(None);
            if let Some(state) = FrameState::of(object.data()) {
                state.set_has_started(false);
            }
            object.resume(cx);
        }
    }

    #[inline(always)]
    fn has_cleanup_at(self, pc: usize) -> bool {
        let code = promote(self.code());
        code.has_handlers() && code.handler(pc).is_some()
    }

    #[residual(writes(Generator.has_closer))]
    fn close_when_abandoned(self) {
        self.set_has_closer(true);
        self.object().add_finalizer(sidewinder_gc::entry!(finalize));
    }

    #[residual(writes())]
    fn spare_closer(self) {
        self.object().spare_finalizer();
    }

    /// `next`, `send` and `throw`.
    pub fn resume(self, cx: Cx, sent: Value, thrown: Option<Exception>) -> Result<Step> {
        match self.progress() {
            _ if self.is_unknown() => return self.resume_any(cx, sent, thrown),
            Progress::Running => return Err(self.misuse(Type::ValueError, "{} already executing")),
            Progress::Finished if self.is_coroutine() => {
                return Err(Type::RuntimeError.fixed_error("cannot reuse already awaited coroutine"));
            }
            Progress::Finished => {
                return if let Some(thrown) = thrown { Err(thrown) } else { Ok(Step { value: NONE, yielded: false }) };
            }
            _ if !can_call() => return Err(recursion_error()),
            _ if sent != NONE && self.progress() == Progress::Created => {
                return Err(self.misuse(Type::TypeError, "can't send non-None value to a just-started {}"));
            }
            _ => {}
        }
        if self.has_busy_delegate() {
            self.resume_chain(cx, sent, thrown)
        } else {
            self.resume_itself(cx, sent, thrown)
        }
    }

    /// Whether a trace has met too many kinds of generator here to have a bridge for each.
    #[inline(always)]
    fn is_unknown(self) -> bool {
        tracing() && !is_constant(try_promote(self.code()))
    }

    #[residual]
    fn resume_any(self, cx: Cx, sent: Value, thrown: Option<Exception>) -> Result<Step> {
        self.resume(cx, sent, thrown)
    }

    /// Like `resume`, but it yields only what `consumer` refuses.
    pub(super) fn resume_for(self, cx: Cx, consumer: Consumer, sent: Value, thrown: Option<Exception>) -> Result<Step> {
        let former = self.consumer();
        self.set_consumer(Some(consumer));
        let outcome = self.resume(cx, sent, thrown);
        self.set_consumer(former);
        outcome
    }

    /// Says whether its consumer has taken the item, so that it need not yield it.
    #[inline(always)]
    pub(crate) fn hand_over(self, item: Value) -> bool {
        if let Some(consumer) = self.consumer() { consumer.take(item) } else { false }
    }

    /// It has been created or is suspended.
    #[inline]
    pub(super) fn resume_itself(self, cx: Cx, sent: Value, thrown: Option<Exception>) -> Result<Step> {
        self.set_sent(sent);
        self.set_thrown(thrown);
        self.set_progress(Progress::Running);
        let outcome =
            if promote(self.code()).has_handlers() { self.run_with_own_handlers(cx) } else { self.run_frame(cx) };
        let yielded = self.progress() != Progress::Running;
        if !yielded {
            self.finish();
        }
        match outcome {
            Ok(value) => Ok(Step { value, yielded }),
            Err(error) if error.is(Type::StopIteration) => Err(self.stray(error, "{} raised StopIteration")),
            Err(error)
                if error.is(Type::StopAsyncIteration)
                    && promote(self.code()).generator_type() == Type::AsyncGenerator =>
            {
                Err(self.stray(error, "{} raised StopAsyncIteration"))
            }
            Err(error) => Err(error),
        }
    }

    #[inline]
    pub fn is_coroutine(self) -> bool {
        class_of(self.value()) == Type::Coroutine.class()
    }

    fn run_frame(self, cx: Cx) -> Result<Value> {
        let (code, slots) = (promote(self.code()), self.slots());
        let frame = Frame::push(code.frame_length());
        frame.set(0, self.value());
        #[unroll]
        for index in 1..frame.len() {
            frame.set(index, slots.get(index));
        }
        run(cx, frame, code, self.pc())
    }

    fn run_with_own_handlers(self, cx: Cx) -> Result<Value> {
        let (handled, inherited) = (vm().handled(), vm().inherited());
        vm().set_inherited(if handled == NONE { inherited } else { handled });
        vm().set_handled(self.handled());
        let outcome = self.run_frame(cx);
        self.set_handled(vm().handled());
        vm().set_handled(handled);
        vm().set_inherited(inherited);
        outcome
    }

    fn finish(self) {
        self.set_progress(Progress::Finished);
        if promote(self.code()).has_handlers() && self.has_closer() {
            self.spare_closer();
        }
        let slots = self.slots();
        #[unroll]
        for index in 1..promote(self.code()).frame_length() {
            slots.set(index, Value::NULL);
        }
    }

    /// Takes the first step of `iterator`, and returns what that yields. One that ends at once is never stored, so a trace
    /// need not make it.
    pub(crate) fn delegate_to(self, cx: Cx, iterator: Value) -> Result<Option<Value>> {
        let step = forward(cx, iterator, NONE, None, self.consumer())?;
        self.set_delegate(if step.yielded { iterator } else { Value::NULL });
        if step.yielded {
            if let Some(delegate) = Generator::of(iterator)
                && delegate.delegator().is_none()
            {
                delegate.set_delegator(Some(self));
            }
            return Ok(Some(step.value));
        }
        // It is none already, but this saves a trace from checking.
        self.set_thrown(None);
        self.set_sent(step.value);
        Ok(None)
    }

    /// What `Resume` does: takes what was sent or thrown, through the delegate if there is one.
    pub(crate) fn receive(self, cx: Cx) -> Result<Step> {
        self.reclaim_frame(cx);
        let (sent, thrown, delegate) = (self.sent(), self.thrown(), self.delegate());
        self.set_sent(NONE);
        self.set_thrown(None);
        if delegate.is_null() {
            return if let Some(thrown) = thrown {
                Err(raised(thrown))
            } else {
                Ok(Step { value: sent, yielded: false })
            };
        }
        let outcome = forward(cx, delegate, sent, thrown, self.consumer());
        if !(if let Ok(step) = outcome { step.yielded } else { false }) {
            self.set_delegate(Value::NULL);
        }
        outcome
    }

    /// Returns what the generator returned.
    pub fn close(self, cx: Cx) -> Result<Value> {
        let has_nothing_to_run = match self.progress() {
            _ if self.is_unknown() => return self.close_any(cx),
            Progress::Created | Progress::Finished => true,
            Progress::Suspended => {
                let code = promote(self.code());
                self.delegate().is_null() && code.handler(promote(self.pc())).is_none()
            }
            Progress::Running => false,
        };
        if has_nothing_to_run {
            self.set_parked_frame(None);
            self.finish();
            return Ok(NONE);
        }
        self.throw_exit(cx)
    }

    #[residual]
    fn close_any(self, cx: Cx) -> Result<Value> {
        self.close(cx)
    }

    #[residual]
    fn throw_exit(self, cx: Cx) -> Result<Value> {
        match self.resume(cx, NONE, Some(generator_exit())) {
            Ok(Step { yielded: true, .. }) => Err(self.misuse(Type::RuntimeError, "{} ignored GeneratorExit")),
            Ok(step) => Ok(step.value),
            Err(error) if error.is(Type::GeneratorExit) => Ok(NONE),
            Err(error) => Err(error),
        }
    }
}

#[collects]
impl Generator {
    /// `None` once it has finished.
    pub fn frame(self, cx: Cx) -> Option<FrameObject> {
        if self.progress() == Progress::Running {
            let mut frame = frame_object(cx, 0)?;
            while generator_of(cx, frame) != Some(self) {
                frame = frame.caller(cx)?;
            }
            return Some(frame);
        } else if self.progress() != Progress::Finished && self.parked_frame().is_none() {
            let frame = FrameObject::suspended(self.code().value(), self.pc(), self.slots().len());
            self.set_parked_frame(Some(frame));
            frame.set(cx, 0, self.value());
        }
        self.parked_frame()
    }

    /// `__name__` and `__qualname__`.
    pub fn names(self) -> [Value; 2] {
        let of_code = [self.code().name().value(), self.code().qualified_name().value()];
        Tuple::of(self.slots().get(0)).map_or(of_code, |names| [names.get(0), names.get(1)])
    }

    pub fn set_names(self, names: [Value; 2]) {
        self.slots().set(0, Tuple::new(&[names[0], names[1], self.closer()]).value());
    }

    fn closer(self) -> Value {
        Tuple::of(self.slots().get(0)).and_then(|rare| rare.items().get(2).copied()).unwrap_or(NONE)
    }

    /// If it is abandoned while suspended, `closer` is called with it, in place of closing it. It may be `None`.
    pub fn close_with(self, closer: Value) {
        self.slots().set(0, Tuple::new(&[self.names()[0], self.names()[1], closer]).value());
        self.close_when_abandoned();
    }
}

/// What closing throws in. It has no context until the generator receives it.
pub fn generator_exit() -> Exception {
    Exception::blank(Type::GeneratorExit.class(), Tuple::new(&[]))
}

#[collects]
fn finalize(cx: Cx, abandoned: Value) -> std::result::Result<(), Value> {
    let generator = Generator::of(abandoned).expect("it is added to generators");
    let closer = present(Some(generator.closer())).filter(|_| generator.progress() == Progress::Suspended);
    let outcome = if let Some(closer) = closer { call_1(cx, closer, abandoned) } else { generator.close(cx) };
    outcome.map(drop).map_err(|error| unraisable(error, CLOSING, abandoned))
}

/// A thrown exception's context is what the generator itself was handling.
#[traced]
fn raised(thrown: Exception) -> Exception {
    if let Some(context) = Exception::of(vm().handled()) {
        thrown.chain(context);
    }
    thrown
}

#[residual(pure)]
impl Code {
    /// The class of what a call to it returns.
    #[inline]
    fn generator_type(self) -> Type {
        match self.kind() {
            UnitKind::Coroutine => Type::Coroutine,
            UnitKind::AsyncGenerator => Type::AsyncGenerator,
            _ => Type::Generator,
        }
    }
}

#[residual(writes())]
impl Generator {
    /// `template` has `{}` where the generator's kind goes.
    #[cold]
    pub fn misuse(self, class: Type, template: &'static str) -> Exception {
        class.error(template.replace("{}", &type_name(self.value()).replace('_', " ")))
    }

    /// For an exception that would look like the end of the iteration.
    #[cold]
    fn stray(self, stop: Exception, template: &'static str) -> Exception {
        let error = self.misuse(Type::RuntimeError, template);
        error.set_cause(Some(stop));
        error.set_context(Some(stop));
        error.set_suppress_context(true);
        error
    }
}

#[traced]
fn forward(
    cx: Cx,
    delegate: Value,
    sent: Value,
    thrown: Option<Exception>,
    consumer: Option<Consumer>,
) -> Result<Step> {
    if thrown.is_none()
        && let Some(generator) = Generator::of(delegate)
    {
        return match consumer {
            Some(consumer) => generator.resume_for(cx, consumer, sent, None),
            None => generator.resume(cx, sent, None),
        };
    }
    let outcome = if let Some(exception) = thrown {
        forward_thrown(cx, delegate, exception)
    } else if sent == NONE {
        advance(cx, delegate)
    } else {
        call_1(cx, get_attribute(cx, delegate, Name::Send.str())?, sent)
    };
    match outcome {
        Ok(value) if value == EXHAUSTED => Ok(Step { value: NONE, yielded: false }),
        Ok(value) => Ok(Step { value, yielded: true }),
        Err(stop) if stop.is(Type::StopIteration) && Some(stop) != thrown => {
            Ok(Step { value: stop.returned_value(), yielded: false })
        }
        Err(error) => Err(error),
    }
}

#[residual]
fn forward_thrown(cx: Cx, delegate: Value, thrown: Exception) -> Result<Value> {
    let is_closing = thrown.is(Type::GeneratorExit);
    match find_attribute(cx, delegate, if is_closing { Name::Close } else { Name::Throw }.str())? {
        Some(throw) if !is_closing => return call_1(cx, throw, thrown.value()),
        Some(close) => _ = call_0(cx, close)?,
        None => {}
    }
    Err(thrown)
}
