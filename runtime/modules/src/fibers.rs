//! `_fibers`, under `greenlet`: calls with stacks of their own. Invariant: each stack has its own exception in hand.

use sidewinder_core::Turn;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Coroutine, Resumed, entry};
use sidewinder_metainterp::not_setting_up;

/// Only the part in use costs memory.
const STACK_SIZE: usize = 64 << 20;

#[object]
struct Fiber {
    #[immutable]
    stack: Coroutine,
}

sidewinder_core::builtin_handles!(Fiber "fiber");

#[builtin(name = "_fibers")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    Class::builtin(cx, ClassSpec::of::<Fiber>("_fibers.fiber").sealed(), &[]);
    module.define(cx, definitions![create, resume, suspend]);
}

/// It calls what it is first resumed with.
#[builtin]
fn create() -> Result<Fiber> {
    let stack = Coroutine::create(entry!(run), STACK_SIZE);
    stack.map(Fiber::new).map_err(|error| Type::MemoryError.error(format!("no room for another stack: {error}")))
}

/// What the function raises is returned, too.
#[collects]
fn run(cx: Cx, function: Value) -> Value {
    vm().thread().begin();
    call_0(cx, function).unwrap_or_else(Exception::value)
}

#[builtin]
fn resume(cx: Cx, fiber: Fiber, sent: Value) -> Result<Value> {
    let (turn, _elsewhere) = (Turn::current(), not_setting_up());
    let outcome = fiber.stack().resume(cx, sent);
    turn.resume();
    match outcome.map_err(|error| Type::RuntimeError.error(error.to_string()))? {
        Resumed::Suspended(value) | Resumed::Returned(value) => Ok(value),
    }
}

#[builtin]
fn suspend(cx: Cx, value: Value) -> Result<Value> {
    let (turn, _elsewhere) = (Turn::current(), not_setting_up());
    let sent = Coroutine::suspend(cx, value);
    turn.resume();
    sent.ok_or_else(|| Type::RuntimeError.error("no fiber is running"))
}
