//! The functions that watch a program run: those of `sys.settrace`, `sys.setprofile` and `sys.monitoring`.
//!
//! Invariant: while any is set, all code is *observed*, so the interpreter reports before each of its instructions. The
//! switch is the bound that the interpreter checks its pc against in any case, so other code pays nothing.

use crate::prelude::*;

#[object(old)]
pub struct Hooks {
    /// `None`, or what takes every event of every thread: its number, the frame and its argument.
    monitor: Value,
    pub(crate) monitors_opcodes: bool,
    /// How many are set, in all threads.
    count: i64,
    #[immutable]
    unobserved: WeakList,
}

/// `_monitoring.py` numbers them in the same order.
#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(crate) enum Event {
    Start,
    Resume,
    Return,
    Yield,
    BuiltinCall,
    Line,
    Opcode,
    Raise,
    Unwind,
    BuiltinReturn,
    BuiltinRaise,
}

impl Hooks {
    pub(crate) fn none() -> Hooks {
        Hooks::new(NONE, false, 0, WeakList::empty())
    }

    pub(crate) fn note_unobserved(self, code: Code) -> Result<()> {
        self.unobserved().push(code.object())
    }
}

#[residual]
impl Hooks {
    /// For the thread that is running. Each is `None` or a callable.
    pub fn install(self, cx: Cx, trace: Value, profile: Value) {
        let thread = vm().thread();
        let change = change_in_count(thread.trace(), trace) + change_in_count(thread.profile(), profile);
        thread.set_trace(trace);
        thread.set_profile(profile);
        self.take_effect(cx, change);
    }

    pub fn install_monitor(self, cx: Cx, monitor: Value, wants_opcodes: bool) {
        self.set_monitors_opcodes(wants_opcodes);
        let change = change_in_count(self.monitor(), monitor);
        self.set_monitor(monitor);
        self.take_effect(cx, change);
    }

    /// Code stops being observed by itself, when it finds that there is no hook.
    fn take_effect(self, cx: Cx, change: i64) {
        self.set_count(self.count() + change);
        if self.are_set() {
            let unobserved: Vec<Code> = self.unobserved().living().filter_map(Code::of).collect();
            self.unobserved().retain(|_| false);
            for code in unobserved {
                code.start_observing(cx);
            }
        }
    }
}

#[traced]
impl Hooks {
    pub(crate) fn are_set(self) -> bool {
        self.count() > 0
    }

    /// `argument` is what `sys.monitoring` gives: the value, the exception or the builtin.
    pub(crate) fn report(self, cx: Cx, frame: FrameObject, event: Event, argument: Value) -> Result<()> {
        let state = FrameState::ensure(frame);
        let thread = vm().thread();
        thread.set_is_in_hook(true);
        state.set_is_in_hook(true);
        let outcome = self.call_each(cx, frame, event, argument);
        state.set_is_in_hook(false);
        thread.set_is_in_hook(false);
        outcome
    }

    fn call_each(self, cx: Cx, frame: FrameObject, event: Event, argument: Value) -> Result<()> {
        let (state, shown) = (FrameState::ensure(frame), legacy_argument(event, argument));
        let thread = vm().thread();
        let tracer = match event {
            _ if thread.trace() == NONE => NONE,
            Event::Start | Event::Resume => thread.trace(),
            Event::Line if !state.traces_lines() => NONE,
            Event::Opcode if !state.traces_opcodes() => NONE,
            Event::BuiltinCall | Event::BuiltinReturn | Event::BuiltinRaise => NONE,
            _ => state.tracer(),
        };
        if tracer != NONE {
            match call_3(cx, tracer, frame.value(), legacy_name(event).value(), shown) {
                Ok(NONE) => {}
                Ok(next) => state.set_tracer(next),
                Err(error) => {
                    self.install(cx, NONE, thread.profile());
                    state.set_tracer(NONE);
                    return Err(error);
                }
            }
        }
        if thread.profile() != NONE
            && !matches!(event, Event::Line | Event::Opcode | Event::Raise)
            && let Err(error) = call_3(cx, thread.profile(), frame.value(), legacy_name(event).value(), shown)
        {
            self.install(cx, thread.trace(), NONE);
            return Err(error);
        }
        if self.monitor() != NONE {
            call_3(cx, self.monitor(), from_length(event as usize), frame.value(), argument)?;
        }
        Ok(())
    }
}

fn change_in_count(old: Value, new: Value) -> i64 {
    i64::from(new != NONE) - i64::from(old != NONE)
}

#[traced]
fn legacy_argument(event: Event, argument: Value) -> Value {
    match Exception::of(argument) {
        Some(exception) if event == Event::Raise => describe(exception).value(),
        _ if event == Event::Unwind => NONE,
        _ => argument,
    }
}

#[residual(writes())]
fn describe(exception: Exception) -> Tuple {
    Tuple::new(&[class_of(exception.value()).value(), exception.value(), exception.traceback().into_value()])
}

#[residual(pure)]
fn legacy_name(event: Event) -> Str {
    Str::interned(match event {
        Event::Start | Event::Resume => "call",
        Event::Return | Event::Yield | Event::Unwind => "return",
        Event::Line => "line",
        Event::Opcode => "opcode",
        Event::Raise => "exception",
        Event::BuiltinCall => "c_call",
        Event::BuiltinReturn => "c_return",
        Event::BuiltinRaise => "c_exception",
    })
}
