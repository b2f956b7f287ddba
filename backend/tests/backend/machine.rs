//! Runs traces on either CPU. Invariant: all that a trace can be seen to do goes into one log, which has no addresses.

use crate::calls::destroy_registers;
use crate::world::{Token, describe, node_holding};
use sidewinder_backend::{CodeId, Cpu, Descrs, EntryId, Finished, Gap, Outcome, ReferenceCpu, Trace, Type, X64Cpu};
use sidewinder_gc::Value;
use sidewinder_gc::raw::{self, Cx, with_roots};
use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault};
use std::rc::Rc;

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Reference,
    X64,
}

struct Machine {
    cpu: Rc<dyn Cpu>,
    log: Vec<Token>,
    argument_counts: Vec<usize>,
    exit_types: Vec<Vec<Type>>,
}

thread_local! {
    static MACHINE: RefCell<Option<Machine>> = const { RefCell::new(None) };
}

fn with<R>(action: impl FnOnce(&mut Machine) -> R) -> R {
    MACHINE.with_borrow_mut(|machine| action(machine.as_mut().expect("a machine has been started")))
}

/// Gives this thread a new CPU, with an entry for each count.
pub fn start(backend: Backend, argument_counts: Vec<usize>) {
    let cpu: Rc<dyn Cpu> = match backend {
        Backend::Reference => Rc::new(ReferenceCpu::new(complete)),
        Backend::X64 => Rc::new(X64Cpu::new(complete).unwrap()),
    };
    for (id, &count) in (0..).zip(&argument_counts) {
        assert_eq!(cpu.new_entry(count), Some(EntryId(id)));
    }
    MACHINE.set(Some(Machine { cpu, log: Vec::new(), argument_counts, exit_types: Vec::new() }));
}

pub fn cpu() -> Rc<dyn Cpu> {
    with(|machine| machine.cpu.clone())
}

pub fn compile(trace: &Trace, descrs: &Descrs, gap: Gap) -> CodeId {
    let guards = trace.insts.iter().filter(|inst| inst.op.is_guard());
    let types = guards.map(|&guard| trace.list(guard).iter().map(|&value| trace.ty(value)).collect());
    with(|machine| machine.exit_types.extend(types));
    cpu().compile(trace, descrs, gap).unwrap_or_else(|error| panic!("{error}"))
}

pub fn take_log() -> Vec<Token> {
    with(|machine| std::mem::take(&mut machine.log))
}

/// Returns a hash of what it has logged.
///
/// # Safety
/// Each word of type `Value` is a live one.
pub unsafe fn log(event: &'static str, number: u32, words: impl IntoIterator<Item = (Type, u64)>) -> u64 {
    with(|Machine { log, .. }| {
        let start = log.len();
        log.push(Token::Event(event, number));
        // SAFETY: the caller's promise.
        unsafe { describe(words, log) };
        BuildHasherDefault::<rustc_hash::FxHasher>::new().hash_one(&log[start..])
    })
}

/// Returns the first of the gap's values that has type `Value`.
///
/// # Safety
/// `gap` has just been reached.
unsafe fn log_gap(gap: Gap) -> Value {
    let mut values = Vec::new();
    cpu().take_values(&mut values);
    let (event, number, types) = with(|machine| match gap {
        Gap::Entry(entry) => ("entry", entry.0, vec![Type::Value; machine.argument_counts[entry.0 as usize]]),
        Gap::Exit(exit) => ("exit", exit.0, machine.exit_types[exit.0 as usize].clone()),
    });
    assert_eq!(values.len(), types.len());
    let mut words = types.into_iter().zip(values);
    // SAFETY: nothing has collected since the gap was reached.
    unsafe {
        log(event, number, words.clone());
        words.find(|word| word.0 == Type::Value).map_or(Value::NULL, |word| Value::from_bits(word.1))
    }
}

unsafe fn complete(gap: Gap) -> Finished {
    // SAFETY: a completer is called with the gap just reached, and may collect.
    let kept = unsafe {
        let mut kept = log_gap(gap);
        with_roots(&raw mut kept, || raw::promote_all(Cx::assume()));
        kept
    };
    destroy_registers();
    Finished { value: node_holding(kept).value().bits(), succeeded: kept.object().is_some().into() }
}

/// # Safety
/// As for [`Cpu::run`].
pub unsafe fn run(entry: EntryId, arguments: &[u64]) -> Outcome {
    // SAFETY: the caller's promise, and the outcome is logged before anything collects.
    unsafe {
        let outcome = cpu().run(entry, arguments);
        match outcome {
            Outcome::Finished(end) => _ = log("finish", 0, [(Type::Int, end.succeeded), (Type::Value, end.value)]),
            Outcome::Left(gap) => _ = log_gap(gap),
        }
        outcome
    }
}
