//! What an embedder's requests do inside the heap. Invariant: Python's standard streams are flushed before each returns, so
//! that their output and the embedder's come in order.

use super::error::describe;
use super::functions::{self, Body};
use super::value::{all_to_heap, to_heap};
use super::{Error, Interrupter, Value as Copied};
use crate::lifetime::{self, Setup};
use sidewinder_builtins::system;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use sidewinder_io::StreamSettings;
use sidewinder_modules::Settings;
use std::sync::atomic::Ordering::SeqCst;

/// No file has such a path.
const LIBRARY_ROOT: &str = "/dev/null/sidewinder/";

pub(super) enum Request {
    Run(String),
    Evaluate(String),
    Call(String, Vec<Copied>),
    Set(String, Copied),
    Register(String, Body),
}

sidewinder_gc::root_as_nothing!(Request);
sidewinder_gc::root_as_nothing!(Interrupter);

#[object]
struct Embedder {
    #[immutable]
    main: Module,
    #[immutable]
    interrupter: Native<Interrupter>,
    /// What an interrupt calls if it is not the embedder's.
    #[immutable]
    handle_signals: Value,
}

fn embedder() -> Embedder {
    vm().extension_or("embedder", || unreachable!("it has been started"))
}

fn setup() -> Setup {
    let (executable, warning_options, extra_options, flags) = Default::default();
    let (argv, search_path) = (vec!["".into()], vec![format!("{LIBRARY_ROOT}lib").into()]);
    Setup {
        settings: Settings { executable, argv, search_path, warning_options, extra_options, flags },
        streams: StreamSettings { is_unbuffered: false, encoding: String::new(), warns_of_default_encoding: false },
        library_root: LIBRARY_ROOT.into(),
        hash_seed: None,
    }
}

#[collects]
pub(super) fn start(cx: Cx, interrupter: Interrupter) -> std::result::Result<(), Error> {
    if let Err(exception) = lifetime::boot(cx, setup()) {
        return Err(describe(cx, exception));
    }
    functions::install(cx);
    let main = system::main_module(cx);
    vm().extension_or("embedder", || Embedder::new(main, Native::new(interrupter), vm().on_interrupt()));
    vm().set_on_interrupt(Builtin::function(const { &interrupted::DEFINITION }, None).value());
    Ok(())
}

#[builtin]
fn interrupted(cx: Cx) -> Result<Value> {
    if embedder().interrupter().get().is_wanted.swap(false, SeqCst) {
        return Err(Type::KeyboardInterrupt.error_with(Value::NULL));
    }
    call_0(cx, embedder().handle_signals())
}

#[collects]
pub(super) fn serve(cx: Cx, request: Request) -> std::result::Result<Copied, Error> {
    vm().main_thread().begin();
    let outcome = answer(cx, request);
    let flushed = system::flush_output(cx);
    match outcome.and_then(|value| flushed.and_then(|()| Copied::copy_of(value))) {
        Ok(copied) => Ok(copied),
        Err(exception) => Err(describe(cx, exception)),
    }
}

#[collects]
fn answer(cx: Cx, request: Request) -> Result<Value> {
    let (name, value) = match request {
        Request::Run(source) => return execute(cx, "exec", source),
        Request::Evaluate(source) => return execute(cx, "eval", source),
        Request::Call(source, args) => {
            let args: Vec<Value> = all_to_heap(cx, args)?;
            let known = embedder().main().dict().get_name(Str::from_text(&source));
            let function = if let Some(known) = known { known } else { execute(cx, "eval", source)? };
            return call_with(cx, function, args, Vec::new());
        }
        Request::Set(name, value) => (Str::from(name), to_heap(cx, value)?),
        Request::Register(name, body) => (Str::from_text(&name), functions::wrap(Str::from(name), body)),
    };
    embedder().main().dict().insert_name(cx, name, value);
    Ok(NONE)
}

#[collects]
fn execute(cx: Cx, builtin: &'static str, source: String) -> Result<Value> {
    let function = system::import_name(cx, "builtins", builtin)?;
    call_2(cx, function, Str::from(source).value(), embedder().main().dict().value())
}

#[collects]
pub(super) fn end(cx: Cx, (): ()) {
    vm().main_thread().begin();
    // Each request has flushed the streams already, and reported a failure.
    _ = lifetime::shut_down(cx, embedder().main());
}
