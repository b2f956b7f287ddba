//! Runs traces on either CPU. Invariant: all that a trace can be seen to do goes into one log, which has no addresses.

use crate::calls::destroy_registers;
use crate::describe::{Token, describe};
use crate::values::node_holding;
use fastrand::Rng;
use sidewinder_backend::{
    CodeId, Cpu, Descrs, EntryId, ExitId, Finished, Gap, Outcome, ReferenceCpu, Trace, Type, X64Cpu, X64Options,
};
use sidewinder_gc::Value;
use sidewinder_gc::raw::{self, Cx, with_roots};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault};
use std::num::NonZeroU32;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Backend {
    Reference,
    X64,
    /// Without BMI2 and AVX.
    PlainX64,
}

impl Backend {
    pub const ALL: [Backend; 3] = [Backend::Reference, Backend::X64, Backend::PlainX64];
}

struct Machine {
    cpu: Rc<dyn Cpu>,
    log: Vec<Token>,
    argument_counts: Vec<usize>,
    exit_types: HashMap<ExitId, Vec<Type>>,
}

thread_local! {
    static MACHINE: RefCell<Option<Machine>> = const { RefCell::new(None) };
}

fn with<R>(action: impl FnOnce(&mut Machine) -> R) -> R {
    MACHINE.with_borrow_mut(|machine| action(machine.as_mut().expect("a machine has been started")))
}

/// Gives this thread a new CPU, with an entry for each count.
pub fn start(backend: Backend, argument_counts: Vec<usize>) {
    start_with_capacity(backend, argument_counts, 1 << 20);
}

pub fn start_with_capacity(backend: Backend, argument_counts: Vec<usize>, code_capacity: usize) {
    let mut options = X64Options::default();
    (options.code_capacity, options.use_extensions) = (code_capacity, backend == Backend::X64);
    let cpu: Rc<dyn Cpu> = match backend {
        Backend::Reference => Rc::new(ReferenceCpu::new(complete)),
        Backend::X64 | Backend::PlainX64 => Rc::new(X64Cpu::new(complete, &options).unwrap()),
    };
    for (id, &count) in (0..).zip(&argument_counts) {
        assert_eq!(cpu.new_entry(count), Some(EntryId(id)));
    }
    MACHINE.set(Some(Machine { cpu, log: Vec::new(), argument_counts, exit_types: HashMap::new() }));
}

pub fn cpu() -> Rc<dyn Cpu> {
    with(|machine| machine.cpu.clone())
}

pub fn compile(trace: &Trace, descrs: &Descrs, gap: Gap) -> CodeId {
    let guards = trace.insts.iter().filter(|inst| inst.op.is_guard());
    let types = guards.map(|&guard| trace.list(guard).iter().map(|&value| trace.ty(value)).collect());
    let code = cpu().compile(trace, descrs, gap).unwrap_or_else(|error| panic!("{error}"));
    with(|machine| machine.exit_types.extend((0..).map(|guard| ExitId { code, guard }).zip(types)));
    code
}

pub fn take_log() -> Vec<Token> {
    with(|machine| std::mem::take(&mut machine.log))
}

/// Returns a hash of what it has logged.
///
/// # Safety
/// Each word of type `Value` is a live one.
pub unsafe fn log(event: Token, words: impl IntoIterator<Item = (Type, u64)>) -> u64 {
    with(|Machine { log, .. }| {
        let start = log.len();
        log.push(event);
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
    if let Some(token) = cpu().take_values(&mut values) {
        with(|machine| machine.log.push(Token::Event("forced", token.get())));
    }
    let (event, types) = with(|machine| match gap {
        Gap::Entry(entry) => {
            (Token::Event("entry", entry.0), vec![Type::Value; machine.argument_counts[entry.0 as usize]])
        }
        Gap::Exit(exit) => (Token::Exit(exit), machine.exit_types[&exit].clone()),
    });
    assert_eq!(values.len(), types.len());
    let mut words = types.into_iter().zip(values);
    // SAFETY: nothing has collected since the gap was reached.
    unsafe {
        log(event, words.clone());
        words.find(|word| word.0 == Type::Value).map_or(Value::NULL, |word| Value::from_bits(word.1))
    }
}

/// Logs all that can be known of each waiting activation, and forces some.
///
/// # Safety
/// The caller may collect.
pub unsafe fn inspect_and_force(rng: &mut Rng) {
    let (cpu, mut callee) = (cpu(), None);
    // SAFETY: the caller's promise, and none of them returns meanwhile.
    unsafe {
        while let Some(waiting) = cpu.waiting(callee) {
            let event = match callee {
                None => "waits",
                Some(callee) if callee.is_outermost => "waits for a run",
                Some(_) => "waits for a trace",
            };
            let state = [waiting.is_outermost.into(), waiting.token.map_or(0, NonZeroU32::get)];
            log(Token::Event(event, waiting.code.0), state.map(|n| (Type::Int, n.into())));
            if let Some(exit) = waiting.guard {
                let types = with(|machine| machine.exit_types[&exit].clone());
                let values = types.into_iter().enumerate().map(|(index, ty)| (ty, cpu.peek(waiting, index)));
                log(Token::Event("peek", exit.guard), values);
            }
            if rng.u8(..4) == 0 {
                cpu.force(waiting, NonZeroU32::new(rng.u32(1..)).unwrap());
            }
            callee = Some(waiting);
        }
    }
}

unsafe fn complete(gap: Gap) -> Finished {
    // SAFETY: a completer is called with the gap just reached, and may collect.
    let kept = unsafe {
        let mut kept = log_gap(gap);
        with_roots(&raw mut kept, || raw::promote_all(Cx::assume()));
        inspect_and_force(&mut Rng::with_seed(with(|machine| machine.log.len() as u64)));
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
            Outcome::Finished(end) => {
                _ = log(Token::Event("finish", 0), [(Type::Int, end.succeeded), (Type::Value, end.value)])
            }
            Outcome::Left(gap) => _ = log_gap(gap),
        }
        outcome
    }
}
