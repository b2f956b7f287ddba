//! The embedder's functions, as Python objects. Invariant: no panic of theirs reaches compiled code, which cannot unwind.

use super::value::to_heap;
use super::{Error, Value as Copied};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) type Body = Box<dyn Fn(Vec<Copied>) -> std::result::Result<Copied, Error> + Send>;

#[object]
pub(super) struct Registered {
    #[immutable]
    name: Str,
    #[immutable]
    body: Native<Body>,
}

sidewinder_core::builtin_handles!(Registered "rust_function");

#[collects]
pub(super) fn install(cx: Cx) {
    Class::builtin(cx, ClassSpec::of::<Registered>("rust_function").sealed(), definitions![invoke, name]);
}

pub(super) fn wrap(name: Str, body: Body) -> Value {
    Registered::new(name, Native::new(body)).value()
}

#[builtin(getter, name = "__name__")]
fn name(this: Registered) -> Str {
    this.name()
}

#[builtin(name = "__call__")]
fn invoke(cx: Cx, this: Registered, args: Args) -> Result<Value> {
    let result = run_body(this, args)?;
    to_heap(cx, result)
}

fn run_body(function: Registered, args: Args) -> Result<Copied> {
    let args = args.iter().map(Copied::copy_of).collect::<Result<_>>()?;
    match catch_unwind(AssertUnwindSafe(|| function.body().get()(args))) {
        Ok(outcome) => outcome.map_err(|error| error.to_exception()),
        Err(_) => Err(Type::RuntimeError.error(format!("the Rust function {} has panicked", function.name()))),
    }
}
