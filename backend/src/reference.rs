//! The reference CPU: interprets traces in the plainest way, to judge the assembler by.
//!
//! Invariant: it shares nothing with the assembler but the operation table. It needs no liveness, because every value
//! that an activation has ever computed stays a root.

use crate::catalog::Catalog;
use crate::{
    CodeId, CompileError, Completer, Cpu, Descrs, EntryId, ExitId, Finished, Gap, Inst, MAX_CALL_WORDS, Op, Outcome,
    Ref, Trace, Type, Waiting,
};
use sidewinder_gc::raw::{self, Cx, Reference, header, thread, with_roots};
use sidewinder_gc::{Scan, Value, Visitor};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::num::NonZeroU32;
use std::rc::Rc;

struct Code {
    trace: Trace,
    descrs: Rc<Descrs>,
    invalid: Cell<bool>,
    /// By the position of their guards.
    bridges: RefCell<HashMap<usize, CodeId>>,
    /// The positions of the guards.
    guards: Vec<usize>,
    /// For each instruction, the position of the last that uses it. A loop's body uses only what its label carries.
    last_uses: Vec<usize>,
}

fn last_uses(trace: &Trace) -> Vec<usize> {
    let mut last = vec![0; trace.insts.len()];
    for (position, inst) in trace.insts.iter().enumerate() {
        trace
            .uses(inst)
            .filter(|&value| value != Ref::NONE && !value.is_constant())
            .for_each(|value| last[value.index()] = position);
    }
    last
}

#[derive(Default)]
struct State {
    catalog: Catalog<Rc<Code>, ()>,
    descrs: Rc<Descrs>,
    values: Vec<u64>,
    token: Option<NonZeroU32>,
}

/// An activation in a call. The stack's `machine_state` points to the innermost.
#[derive(Clone, Copy)]
struct Pause {
    activation: *mut Activation<'static>,
    outer: *const Pause,
}

impl Pause {
    /// # Safety
    /// It is still waiting.
    unsafe fn of(waiting: Waiting) -> Pause {
        // SAFETY: the caller's promise.
        unsafe { *(waiting.place[0] as *const Pause) }
    }
}

/// Interprets traces. It defines what the assembler must do, and runs on any processor.
pub struct ReferenceCpu {
    complete: Completer,
    state: RefCell<State>,
}

// SAFETY: its `Rc`s are shared only with one another.
unsafe impl Send for ReferenceCpu {}

/// Where control goes when it leaves a trace without finishing.
enum Next {
    Gap(Gap),
    Label(CodeId),
}

impl ReferenceCpu {
    /// `complete` finishes a call whose callee has left compiled code.
    pub fn new(complete: Completer) -> ReferenceCpu {
        ReferenceCpu { complete, state: RefCell::default() }
    }

    fn filling(&self, gap: Gap) -> Option<CodeId> {
        let catalog = &self.state.borrow().catalog;
        match gap {
            Gap::Entry(entry) => catalog.filling(entry),
            Gap::Exit(ExitId { code, guard }) => {
                catalog[code].bridges.borrow().get(&catalog[code].guards[guard as usize]).copied()
            }
        }
    }

    /// # Safety
    /// As for [`Cpu::run`].
    unsafe fn call(&self, entry: EntryId, arguments: &[u64], is_outermost: bool) -> Outcome {
        let (mut next, mut values) =
            (Next::Gap(Gap::Entry(entry)), arguments.iter().copied().map(Some).collect::<Vec<_>>());
        let mut token = None;
        loop {
            let id = match next {
                Next::Label(id) => id,
                Next::Gap(gap) if let Some(id) = self.filling(gap) => id,
                Next::Gap(gap) => {
                    let state = &mut *self.state.borrow_mut();
                    (state.values, state.token) = (values.into_iter().map(Option::unwrap_or_default).collect(), token);
                    return Outcome::Left(gap);
                }
            };
            let code = self.state.borrow().catalog[id].clone();
            let (trace, mut registers) = (&code.trace, vec![0; code.trace.insts.len()]);
            let label = trace.label().filter(|_| matches!(next, Next::Label(_)));
            for (position, bits) in values.into_iter().flatten().enumerate() {
                registers[label.map_or(position, |label| trace.list(trace.insts[label])[position].index())] = bits;
            }
            let words = [0; MAX_CALL_WORDS];
            let mut activation =
                Activation { call: 0, cpu: self, id, code: &code, registers, words, is_outermost, token: None };
            // SAFETY: the caller's promise.
            match unsafe { activation.run(label.unwrap_or(trace.input_count())) } {
                Ok(finished) => return Outcome::Finished(finished),
                Err(departure) => (next, values) = departure,
            }
            token = activation.token;
        }
    }
}

impl Cpu for ReferenceCpu {
    fn new_entry(&self, argument_count: usize) -> Option<EntryId> {
        self.state.borrow_mut().catalog.add_entry(argument_count, |_| ())
    }

    fn free_entry(&self, entry: EntryId) -> bool {
        self.state.borrow_mut().catalog.remove_entry(entry)
    }

    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError> {
        let state = &mut *self.state.borrow_mut();
        state.catalog.check(trace, descrs, gap)?;
        if state.descrs.fields != descrs.fields || state.descrs.calls != descrs.calls {
            state.descrs = Rc::new(descrs.clone());
        }
        let guards = (0..trace.insts.len()).filter(|&index| trace.insts[index].op.is_guard()).collect();
        let (invalid, bridges) = Default::default();
        let code = Code {
            last_uses: last_uses(trace),
            trace: trace.clone(),
            descrs: state.descrs.clone(),
            invalid,
            bridges,
            guards,
        };
        let id = state.catalog.add(trace, gap, Rc::new(code));
        if let Gap::Exit(ExitId { code, guard }) = gap {
            state.catalog[code].bridges.borrow_mut().insert(state.catalog[code].guards[guard as usize], id);
        }
        Ok(id)
    }

    fn clear_entry(&self, entry: EntryId) {
        self.state.borrow_mut().catalog.clear(entry);
    }

    fn invalidate(&self, code: CodeId) {
        self.state.borrow().catalog.get(code).into_iter().for_each(|code| code.invalid.set(true));
    }

    unsafe fn free(&self, root: CodeId) -> bool {
        self.state.borrow_mut().catalog.remove_tree(root).is_some()
    }

    fn machine_code(&self, _: CodeId) -> Option<crate::MachineCode> {
        None
    }

    fn assembly(&self, _: CodeId) -> Vec<(usize, String)> {
        Vec::new()
    }

    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe { self.call(entry, arguments, true) }
    }

    fn take_values(&self, values: &mut Vec<u64>) -> Option<NonZeroU32> {
        let state = &mut *self.state.borrow_mut();
        std::mem::swap(values, &mut state.values);
        state.token
    }

    unsafe fn waiting(&self, callee: Option<Waiting>) -> Option<Waiting> {
        // SAFETY: the caller's promise. A pause is linked only while its activation waits.
        let (pause, &Activation { id, code, call, is_outermost, token, .. }) = unsafe {
            let innermost = thread().stack.machine_state.get().cast_const().cast();
            let pause = callee.map_or(innermost, |callee| Pause::of(callee).outer).as_ref()?;
            (pause, &*pause.activation)
        };
        let guard = code.trace.forcing_guard(call, &code.descrs);
        let number = |position| code.guards.partition_point(|&earlier| earlier < position) as u32;
        let exit = guard.map(|position| ExitId { code: id, guard: number(position) });
        Some(Waiting {
            code: id,
            is_outermost,
            guard: exit,
            token,
            place: [std::ptr::from_ref(pause) as usize, guard.unwrap_or(usize::MAX)],
        })
    }

    unsafe fn peek(&self, waiting: Waiting, index: usize) -> u64 {
        // SAFETY: the caller's promise.
        let activation = unsafe { &*Pause::of(waiting).activation };
        let trace = &activation.code.trace;
        let value = trace.list(trace.insts[waiting.place[1]])[index];
        if value.is_constant() || value.index() < activation.call { activation.get(value) } else { 0 }
    }

    unsafe fn force(&self, waiting: Waiting, token: NonZeroU32) {
        // SAFETY: the caller's promise.
        unsafe { (*Pause::of(waiting).activation).token = Some(token) }
    }
}

struct Activation<'a> {
    cpu: &'a ReferenceCpu,
    id: CodeId,
    code: &'a Code,
    /// One for each instruction.
    registers: Vec<u64>,
    /// The position of the instruction that last waited.
    call: usize,
    /// The last call's results.
    words: [u64; MAX_CALL_WORDS],
    is_outermost: bool,
    /// What the last call was forced with.
    token: Option<NonZeroU32>,
}

// SAFETY: results move from `words` to registers before anything can collect, and constants are old.
unsafe impl Scan for Activation<'_> {
    fn scan(&mut self, visitor: &mut Visitor) {
        // Weak references and finalizers could tell if a dead register were a root.
        let is_root = |at: usize| self.code.trace.insts[at].ty == Type::Value && self.code.last_uses[at] > self.call;
        for (_, bits) in self.registers[..self.call].iter_mut().enumerate().filter(|&(at, _)| is_root(at)) {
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

    fn with_holes(&self, inst: Inst) -> Vec<Option<u64>> {
        self.code.trace.list(inst).iter().map(|&value| (value != Ref::NONE).then(|| self.get(value))).collect()
    }

    /// Runs something that may collect, from the instruction at `index`.
    fn waiting_for<R>(&mut self, index: usize, action: impl FnOnce() -> R) -> R {
        (self.token, self.call) = (None, index);
        let (innermost, this) = (&thread().stack.machine_state, std::ptr::from_mut(self));
        let pause = Pause { activation: this.cast(), outer: innermost.get().cast() };
        innermost.set((&raw const pause).cast_mut().cast());
        // SAFETY: only the pointer is used meanwhile.
        let result = unsafe { with_roots(this, action) };
        innermost.set(pause.outer.cast_mut().cast());
        result
    }

    /// Runs from the instruction `next` to the end of the trace, or to where it leaves and with what.
    ///
    /// # Safety
    /// As for [`Cpu::run`].
    unsafe fn run(&mut self, mut next: usize) -> Result<Finished, (Next, Vec<Option<u64>>)> {
        let (trace, mut label) = (&self.code.trace, 0);
        loop {
            let (index, inst) = (next, trace.insts[next]);
            let operands: [u64; 3] =
                std::array::from_fn(|at| inst.operands().get(at).map_or(0, |&operand| self.get(operand)));
            next += 1;
            match inst.op {
                Op::GuardTrue if operands[0] != 0 => {}
                Op::GuardFalse if operands[0] == 0 => {}
                Op::GuardNotInvalidated if !self.code.invalid.get() => {}
                Op::GuardNotForced if self.token.is_none() => {}
                op if op.is_guard() => {
                    self.token = self.token.filter(|_| op == Op::GuardNotForced);
                    let guard = self.code.guards.partition_point(|&earlier| earlier < index) as u32;
                    return Err((Next::Gap(Gap::Exit(ExitId { code: self.id, guard })), self.with_holes(inst)));
                }
                Op::Label => label = index,
                Op::Jump => {
                    for (carried, bits) in trace.list(trace.insts[label]).iter().zip(self.list(inst)) {
                        self.registers[carried.index()] = bits;
                    }
                    next = label + 1;
                }
                Op::JumpToLabel | Op::JumpToTrace => {
                    let (id, is_label) = (operands[0] as u32, inst.op == Op::JumpToLabel);
                    self.token = None;
                    let next = if is_label { Next::Label(CodeId(id)) } else { Next::Gap(Gap::Entry(EntryId(id))) };
                    return Err((next, self.with_holes(inst)));
                }
                Op::Finish => return Ok(Finished { succeeded: operands[0], value: operands[1] }),
                // SAFETY: the caller's promise.
                _ => self.registers[index] = unsafe { self.execute(index, operands) },
            }
        }
    }

    /// # Safety
    /// As for [`Cpu::run`].
    unsafe fn execute(&mut self, index: usize, [a, b, c]: [u64; 3]) -> u64 {
        let inst = self.code.trace.insts[index];
        let (thread, descrs, cpu) = (thread(), &*self.code.descrs, self.cpu);
        let slot = thread.stack.top.get().wrapping_offset(a as isize);
        // SAFETY: the caller's promise. Whatever may collect runs with this activation rooted.
        unsafe {
            match inst.op {
                Op::Copy => return a,
                Op::KeepAlive => {}
                Op::Load | Op::LoadItem | Op::RawLoad => return descrs[inst.field()].load(a, b),
                Op::Store => descrs[inst.field()].store(a, 0, b),
                Op::StoreItem | Op::RawStore => descrs[inst.field()].store(a, b, c),
                Op::CopyItems => descrs[inst.field()].copy(self.list(inst).try_into().expect("it was verified")),
                Op::New => {
                    let object = Reference::from_bits(
                        self.waiting_for(index, || raw::allocate_polling(Cx::assume(), b as usize)),
                    );
                    object.pointer::<u8>(header::FLAGS_OFFSET).write_bytes(0, b as usize);
                    object.initialize(header::FLAGS_OFFSET, a);
                    return object.bits();
                }
                Op::StackLoad => return slot.read().bits(),
                Op::StackStore => slot.write(Value::from_bits(b)),
                Op::StackGrow => thread.stack.top.set(slot),
                Op::StackAddress => return slot as u64,
                Op::CallsLeft => return thread.stack.calls_left.get() as u64,
                Op::AddCallsLeft => thread.stack.calls_left.set(thread.stack.calls_left.get() + a as i64),
                Op::StacksHaveRoom => return thread.stack.has_room().into(),
                Op::PollWanted => return thread.has_request(!raw::thread::STRESS).into(),
                Op::CallIf if a == 0 => {}
                Op::Call | Op::CallIndirect | Op::CallIf => {
                    let descr = &descrs[inst.call()];
                    let address = if inst.op == Op::CallIndirect { a as usize } else { descr.address };
                    let mut words = [0; MAX_CALL_WORDS];
                    words.iter_mut().zip(self.list(inst)).for_each(|(word, argument)| *word = argument);
                    let mut call = || descr.call(address, &mut words);
                    if inst.may_collect(descrs) {
                        self.waiting_for(index, call)
                    } else {
                        call()
                    }
                    self.words = words;
                }
                Op::CallTrace => {
                    let arguments = self.list(inst);
                    let finished = self.waiting_for(index, || match cpu.call(EntryId(a as u32), &arguments, false) {
                        Outcome::Finished(finished) => finished,
                        Outcome::Left(gap) => (cpu.complete)(gap),
                    });
                    self.words[..2].copy_from_slice(&[finished.succeeded, finished.value]);
                }
                Op::Result => return self.words[b as usize],
                op => return op.evaluate([a, b, c]),
            }
        }
        0
    }
}
