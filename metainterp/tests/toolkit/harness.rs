//! Runs a guest program in every configuration. Set `TOOLKIT_LOG` to see the JIT's log.

use crate::builtins::{self, render};
use crate::bytecode::{Constant, Listing};
use crate::compiler::compile;
use crate::interpreter::{Builtin, Code, Global, Outcome, call};
use crate::reflection;
use sidewinder_gc::{Native, Value, collects, entry};
use sidewinder_metainterp::{
    Args, Category, Counters, Destination, Engine, Frame, Function, Mode, Options, Statistics, call_depth, statistics,
};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A builtin that one test adds.
pub type Extra = (&'static str, Function<(Args,), Outcome>);

const RENDERED_DEPTH: usize = 4;

/// Each mode, and whether the collector is stressed. The first is the plain interpreter.
pub fn configurations() -> impl Iterator<Item = (Mode, bool)> {
    let modes = [Mode::Off, Mode::Reference, Mode::On, Mode::Stress, Mode::Flaky];
    [false, true].into_iter().flat_map(move |stress| modes.map(|mode| (mode, stress)))
}

/// Returns each function's global with its code. Storing them is the caller's job, since that takes `cx`.
fn link(listings: Vec<Listing>, extras: &[Extra]) -> Vec<(Global, Value)> {
    let define = |&(name, function): &Extra| (name.to_string(), Global::new(Builtin::new(function).value()));
    let mut globals: HashMap<_, _> =
        builtins::all().iter().chain(&reflection::all()).chain(extras).map(define).collect();
    let mut global = |name: &str| *globals.entry(name.to_string()).or_insert_with(|| Global::new(Value::NULL));
    let load = |listing: Listing| {
        let constant = |constant: &Constant| match constant {
            Constant::Int(n) => Value::from_i64(*n).expect("an int has 63 bits"),
            Constant::Float(x) => Value::from_f64(*x),
            Constant::Global(name) => global(name).value(),
        };
        let constants: Vec<_> = listing.constants.iter().map(constant).collect();
        let (home, heat) = (global(&listing.name), Counters::for_instructions(listing.instructions.len()));
        let Listing { parameter_count, frame_length, .. } = listing;
        (home, Code::new(heat, Native::new(listing), parameter_count, frame_length, &constants).value())
    };
    listings.into_iter().map(load).collect()
}

#[collects]
fn run_main(cx: Cx, program: (Vec<Listing>, Vec<Extra>)) -> (String, Statistics) {
    let mut main = Value::NULL;
    for (global, code) in link(program.0, &program.1) {
        global.set_content(cx, code);
        main = code;
    }
    let frame = Frame::push(0);
    let outcome = call(cx, main, frame.args(0, 0));
    frame.pop();
    assert_eq!(call_depth(), 0, "every call has returned");
    let text = match outcome {
        Ok(result) => render(result, RENDERED_DEPTH),
        Err(error) => format!("raised {}", render(error, RENDERED_DEPTH)),
    };
    (text, statistics())
}

pub fn options((mode, stress): (Mode, bool)) -> Options {
    let mut options = Options::default();
    (options.mode, options.heap.stress, options.thresholds) = (mode, stress, Some(mode.thresholds()));
    // Small, so that compiled code's own allocations fill it.
    options.heap.nursery_size = 64 << 10;
    options.heap.switch_interval = Duration::from_micros(500);
    options
}

/// Calls the last function of `source`.
pub fn run_with(source: &str, extras: &[Extra], mut options: Options) -> (String, Statistics) {
    if std::env::var_os("TOOLKIT_LOG").is_some() && options.reports.log.is_none() {
        eprintln!("# {options:?}");
        options.reports.log = Some(Destination::StandardError);
    }
    let engine = Engine::new(options).expect("there is address space");
    engine.enter(entry!(run_main), (compile(source), extras.to_vec())).expect("there is address space")
}

pub fn run(source: &str, extras: &[Extra], configuration: (Mode, bool)) -> (String, Statistics) {
    run_with(source, extras, options(configuration))
}

/// The JIT's log of an ordinary run.
pub fn logged(source: &str, extras: &[Extra]) -> String {
    let (text, mut options) = (Arc::new(Mutex::new(String::new())), options((Mode::On, false)));
    options.reports.log = Some(Destination::Memory(text.clone()));
    options.reports.log_categories = vec![Category::Optimized, Category::Aborts, Category::Invalidations];
    run_with(source, extras, options);
    text.lock().unwrap().clone()
}

/// `happened` says what the JIT must have done, in each mode that has one.
#[track_caller]
pub fn check_with(source: &str, extras: &[Extra], expected: &str, happened: fn(Statistics) -> bool) {
    for configuration in configurations() {
        let (result, statistics) = run(source, extras, configuration);
        assert_eq!(result, expected, "in {configuration:?}");
        match configuration.0 {
            Mode::Off => assert_eq!(statistics, Statistics::default()),
            // Its guards fail at random, so the counts say nothing.
            Mode::Flaky => {}
            _ => assert!(happened(statistics), "in {configuration:?}: {statistics:?}"),
        }
    }
}

#[track_caller]
pub fn check(source: &str, expected: &str, happened: fn(Statistics) -> bool) {
    check_with(source, &[], expected, happened);
}
