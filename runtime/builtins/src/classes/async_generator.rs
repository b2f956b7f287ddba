//! Asynchronous generators. Invariant: each of their methods returns a request, which does nothing until it is awaited,
//! and then runs the generator as far as a `yield` of its own. Only one request may be under way at a time.

use super::async_hooks::announce;
use super::generator::{outcome_of, thrown_exception};
use crate::system::extension;
use sidewinder_core::prelude::*;

const THROWING_CLASS: &str = "async_generator_athrow";

#[collects]
pub(super) fn install(cx: Cx) {
    Type::AsyncGenerator.class().define(cx, definitions![aiter, anext, asend, athrow, aclose, ag_running]);
    let members = definitions![wait, iter, next, send, throw, close];
    Class::builtin(cx, ClassSpec::of::<Request>("async_generator_asend").sealed(), members);
    let throwing = Class::builtin(cx, ClassSpec::of::<Request>(THROWING_CLASS).sealed(), members);
    vm().extensions().insert_name(cx, throwing.name(), throwing.value());
}

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Purpose {
    Send,
    Throw,
    Close,
}

#[object]
struct Request {
    #[immutable]
    generator: Generator,
    #[immutable]
    purpose: Purpose,
    #[immutable]
    sent: Value,
    #[immutable]
    thrown: Option<Exception>,
    progress: Progress,
}

sidewinder_core::builtin_handles!(Request "async_generator_asend");

#[builtin(traced, name = "__aiter__")]
fn aiter(this: Generator) -> Generator {
    this
}

#[builtin(traced, name = "__anext__")]
fn anext(cx: Cx, this: Generator) -> Result<Request> {
    asend(cx, this, NONE)
}

#[builtin(traced)]
fn asend(cx: Cx, this: Generator, value: Value) -> Result<Request> {
    announce(cx, this)?;
    Ok(Request::new(this, Purpose::Send, value, None, Progress::Created))
}

fn throwing(generator: Generator, purpose: Purpose, thrown: Exception) -> Request {
    let class = extension(THROWING_CLASS).and_then(Class::of).expect("the builtins are installed");
    Request::new_as(class.instance_record(), generator, purpose, NONE, Some(thrown), Progress::Created)
}

#[builtin]
fn athrow(cx: Cx, this: Generator, kind: Value, value: Option<Value>, traceback: Option<Value>) -> Result<Request> {
    let thrown = thrown_exception(cx, kind, value, traceback)?;
    announce(cx, this)?;
    Ok(throwing(this, Purpose::Throw, thrown))
}

#[builtin]
fn aclose(cx: Cx, this: Generator) -> Result<Request> {
    announce(cx, this)?;
    Ok(throwing(this, Purpose::Close, generator_exit()))
}

#[builtin(traced, getter)]
fn ag_running(this: Generator) -> bool {
    this.progress() == Progress::Running || !this.delegate().is_null()
}

#[traced]
impl Request {
    fn resume(self, cx: Cx, mut sent: Value, mut thrown: Option<Exception>) -> Result<Step> {
        let (generator, purpose, progress) = (self.generator(), promote(self.purpose()), self.progress());
        self.set_progress(Progress::Finished);
        if progress == Progress::Finished {
            return Err(Type::RuntimeError.fixed_error(match purpose {
                Purpose::Send => "cannot reuse already awaited __anext__()/asend()",
                _ => "cannot reuse already awaited aclose()/athrow()",
            }));
        } else if progress == Progress::Created && ag_running(generator) {
            return Err(Type::RuntimeError.fixed_error(match purpose {
                Purpose::Send => "anext(): asynchronous generator is already running",
                Purpose::Throw => "athrow(): asynchronous generator is already running",
                Purpose::Close => "aclose(): asynchronous generator is already running",
            }));
        } else if progress == Progress::Created && thrown.is_none() {
            if purpose != Purpose::Send && generator.progress() == Progress::Finished {
                return Ok(Step { value: NONE, yielded: false });
            } else if purpose != Purpose::Send && sent != NONE {
                self.set_progress(progress);
                return Err(Type::RuntimeError.fixed_error("can't send non-None value to a just-started coroutine"));
            }
            sent = if sent == NONE { self.sent() } else { sent };
            thrown = self.thrown();
        }
        match generator.resume(cx, sent, thrown) {
            Ok(step) if step.yielded && !generator.delegate().is_null() => {
                self.set_progress(Progress::Suspended);
                Ok(step)
            }
            Ok(step) if step.yielded && purpose == Purpose::Close => {
                Err(Type::RuntimeError.fixed_error("async generator ignored GeneratorExit"))
            }
            Ok(step) if step.yielded || purpose == Purpose::Close => Ok(Step { value: step.value, yielded: false }),
            Ok(_) => Err(Type::StopAsyncIteration.error_with(Value::NULL)),
            Err(error) if purpose == Purpose::Close && error.is(Type::GeneratorExit) => {
                Ok(Step { value: NONE, yielded: false })
            }
            Err(error) => Err(error),
        }
    }
}

#[builtin(traced, name = "__await__")]
fn wait(this: Request) -> Request {
    this
}

#[builtin(traced, name = "__iter__")]
fn iter(this: Request) -> Request {
    this
}

#[builtin(traced, name = "__next__")]
fn next(cx: Cx, this: Request) -> Result<Value> {
    send(cx, this, NONE)
}

#[builtin(traced)]
fn send(cx: Cx, this: Request, value: Value) -> Result<Value> {
    outcome_of(this.resume(cx, value, None)?)
}

#[builtin]
fn throw(cx: Cx, this: Request, kind: Value, value: Option<Value>, traceback: Option<Value>) -> Result<Value> {
    let thrown = thrown_exception(cx, kind, value, traceback)?;
    outcome_of(this.resume(cx, NONE, Some(thrown))?)
}

#[builtin]
fn close(cx: Cx, this: Request) -> Result<()> {
    if this.progress() == Progress::Finished {
        return Ok(());
    }
    match this.resume(cx, NONE, Some(generator_exit())) {
        Ok(Step { yielded: true, .. }) => Err(Type::RuntimeError.error("coroutine ignored GeneratorExit")),
        Err(error) if !error.is(Type::GeneratorExit) && !error.is(Type::StopAsyncIteration) => Err(error),
        _ => Ok(()),
    }
}
