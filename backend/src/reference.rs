//! The reference CPU: interprets traces in the plainest way, to judge the assembler by.
//!
//! Invariant: it shares nothing with the assembler but the operation table. It needs no liveness, because every value
//! that an activation has ever computed stays a root.

use crate::{
    CodeId, CompileError, Completer, Cpu, Descrs, EntryId, ExitId, Finished, Gap, Inst, MAX_ARGUMENTS, MAX_CALL_WORDS,
    Op, Outcome, Ref, Trace, Type,
};
use sidewinder_gc::raw::{self, Cx, Reference, header, thread, with_roots};
use sidewinder_gc::{Scan, Value, Visitor};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

struct Code {
    trace: Trace,
    descrs: Rc<Descrs>,
    /// For each instruction, the exit of the first guard from there on.
    exits: Vec<ExitId>,
    invalid: Cell<bool>,
}

/// What a gap hands over, and what fills it.
struct Target {
    types: Vec<Type>,
    code: Option<Rc<Code>>,
}

#[derive(Default)]
struct State {
    codes: Vec<Rc<Code>>,
    entries: Vec<Target>,
    exits: Vec<Target>,
    descrs: Rc<Descrs>,
    values: Vec<u64>,
}

impl State {
    fn target(&mut self, gap: Gap) -> &mut Target {
        match gap {
            Gap::Entry(entry) => &mut self.entries[entry.0 as usize],
            Gap::Exit(exit) => &mut self.exits[exit.0 as usize],
        }
    }
}

pub struct ReferenceCpu {
    complete: Completer,
    state: RefCell<State>,
}

// SAFETY: its `Rc`s are shared only with one another.
unsafe impl Send for ReferenceCpu {}

impl ReferenceCpu {
    pub fn new(complete: Completer) -> ReferenceCpu {
        ReferenceCpu { complete, state: RefCell::default() }
    }
}

impl Cpu for ReferenceCpu {
    fn new_entry(&self, argument_count: usize) -> Option<EntryId> {
        let entries = &mut self.state.borrow_mut().entries;
        (argument_count <= MAX_ARGUMENTS).then(|| {
            entries.push(Target { types: vec![Type::Value; argument_count], code: None });
            EntryId(entries.len() as u32 - 1)
        })
    }

    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError> {
        let state = &mut *self.state.borrow_mut();
        trace.verify(descrs)?;
        trace.verify_inputs(state.target(gap).types.iter().copied())?;
        trace.verify_entries(|entry| state.entries.get(entry).map(|entry| entry.types.len()))?;
        if state.descrs.fields != descrs.fields || state.descrs.calls != descrs.calls {
            state.descrs = Rc::new(descrs.clone());
        }
        let exit_of = |&inst: &Inst| {
            let exit = ExitId(state.exits.len() as u32);
            let types = trace.list(inst).iter().map(|&value| trace.ty(value));
            state.exits.extend(inst.op.is_guard().then(|| Target { types: types.collect(), code: None }));
            exit
        };
        let exits = trace.insts.iter().map(exit_of).collect();
        let code =
            Rc::new(Code { trace: trace.clone(), descrs: state.descrs.clone(), exits, invalid: Cell::new(false) });
        state.target(gap).code = Some(code.clone());
        state.codes.push(code);
        Ok(CodeId(state.codes.len() as u32 - 1))
    }

    fn clear_entry(&self, entry: EntryId) {
        self.state.borrow_mut().target(Gap::Entry(entry)).code = None;
    }

    fn invalidate(&self, code: CodeId) {
        self.state.borrow().codes[code.0 as usize].invalid.set(true);
    }

    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome {
        let (mut gap, mut values) = (Gap::Entry(entry), arguments.to_vec());
        loop {
            let Some(code) = self.state.borrow_mut().target(gap).code.clone() else {
                self.state.borrow_mut().values = values;
                return Outcome::Left(gap);
            };
            values.resize(code.trace.insts.len(), 0);
            let mut activation = Activation { cpu: self, code: &code, registers: values, words: [0; MAX_CALL_WORDS] };
            // SAFETY: the caller's promise.
            match unsafe { activation.run() } {
                Ok(finished) => return Outcome::Finished(finished),
                Err(next) => (gap, values) = next,
            }
        }
    }

    fn take_values(&self, values: &mut Vec<u64>) {
        std::mem::swap(values, &mut self.state.borrow_mut().values);
    }
}

struct Activation<'a> {
    cpu: &'a ReferenceCpu,
    code: &'a Code,
    /// One for each instruction.
    registers: Vec<u64>,
    /// The last call's results.
    words: [u64; MAX_CALL_WORDS],
}

// SAFETY: results move from `words` to registers before anything can collect, and constants are old.
unsafe impl Scan for Activation<'_> {
    fn scan(&mut self, visitor: &mut Visitor) {
        for (bits, _) in
            self.registers.iter_mut().zip(&self.code.trace.insts).filter(|(_, inst)| inst.ty == Type::Value)
        {
            // SAFETY: the module's invariant.
            let mut value = unsafe { Value::from_bits(*bits) };
            visitor.visit(&mut value);
            *bits = value.bits();
        }
    }
}

impl Activation<'_> {
    fn get(&self, value: Ref) -> u64 {
        self.code.trace.constant(value).unwrap_or_else(|| self.registers[value.index()])
    }

    fn list(&self, inst: Inst) -> Vec<u64> {
        self.code.trace.list(inst).iter().map(|&value| self.get(value)).collect()
    }

    /// Runs to the end of the trace, or to a gap and its values.
    ///
    /// # Safety
    /// As for [`Cpu::run`].
    unsafe fn run(&mut self) -> Result<Finished, (Gap, Vec<u64>)> {
        let (trace, mut next, mut label) = (&self.code.trace, self.code.trace.input_count(), 0);
        loop {
            let (index, inst) = (next, trace.insts[next]);
            let operands: [u64; 3] =
                std::array::from_fn(|at| inst.operands().get(at).map_or(0, |&operand| self.get(operand)));
            next += 1;
            match inst.op {
                Op::GuardTrue if operands[0] != 0 => {}
                Op::GuardFalse if operands[0] == 0 => {}
                Op::GuardNotInvalidated if !self.code.invalid.get() => {}
                op if op.is_guard() => return Err((Gap::Exit(self.code.exits[index]), self.list(inst))),
                Op::Label => label = index,
                Op::Jump => {
                    for (carried, bits) in trace.list(trace.insts[label]).iter().zip(self.list(inst)) {
                        self.registers[carried.index()] = bits;
                    }
                    next = label + 1;
                }
                Op::JumpToTrace => return Err((Gap::Entry(EntryId(operands[0] as u32)), self.list(inst))),
                Op::Finish => return Ok(Finished { succeeded: operands[0], value: operands[1] }),
                // SAFETY: the caller's promise.
                _ => self.registers[index] = unsafe { self.execute(inst, operands) },
            }
        }
    }

    /// # Safety
    /// As for [`Cpu::run`].
    unsafe fn execute(&mut self, inst: Inst, [a, b, c]: [u64; 3]) -> u64 {
        let (thread, descrs, cpu) = (thread(), &*self.code.descrs, self.cpu);
        let slot = thread.stack_top.get().wrapping_offset(a as isize);
        // SAFETY: the caller's promise. Whatever may collect runs with this activation rooted.
        unsafe {
            match inst.op {
                Op::Load | Op::LoadItem => return descrs[inst.field()].load(a, b),
                Op::Store => descrs[inst.field()].store(a, 0, b),
                Op::StoreItem => descrs[inst.field()].store(a, b, c),
                Op::New => {
                    let object =
                        Reference::from_bits(with_roots(self, || raw::allocate_polling(Cx::assume(), b as usize)));
                    object.pointer::<u8>(header::FLAGS_OFFSET).write_bytes(0, b as usize);
                    object.initialize(header::FLAGS_OFFSET, a);
                    return object.bits();
                }
                Op::StackLoad => return slot.read().bits(),
                Op::StackStore => slot.write(Value::from_bits(b)),
                Op::StackGrow => thread.stack_top.set(slot),
                Op::StackAddress => return slot as u64,
                Op::CallsLeft => return thread.calls_left.get() as u64,
                Op::AddCallsLeft => thread.calls_left.set(thread.calls_left.get() + a as i64),
                Op::StacksHaveRoom => return thread.stacks_have_room().into(),
                Op::PollWanted => return (thread.poll.get() & raw::thread::COLLECTION_WANTED != 0).into(),
                Op::Call => {
                    let mut words = [0; MAX_CALL_WORDS];
                    words.iter_mut().zip(self.list(inst)).for_each(|(word, argument)| *word = argument);
                    with_roots(self, || descrs[inst.call()].call(&mut words));
                    self.words = words;
                }
                Op::CallTrace => {
                    let arguments = self.list(inst);
                    let finished = with_roots(self, || match cpu.run(EntryId(a as u32), &arguments) {
                        Outcome::Finished(finished) => finished,
                        Outcome::Left(gap) => (cpu.complete)(gap),
                    });
                    self.words[..2].copy_from_slice(&[finished.succeeded, finished.value]);
                }
                Op::Result => return self.words[b as usize],
                op => return op.evaluate([a, b]),
            }
        }
        0
    }
}
