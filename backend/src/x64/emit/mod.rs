//! Writes machine code for the allocator's actions, in order. What is rare goes out of line, after the trace.
//!
//! Invariant: any operand may be in a register, in a slot or a constant, and a result may share an operand's register.
//! Between nodes, the scratch registers and the flags hold nothing.

mod arithmetic;
mod conditions;
mod heap;
mod operands;

use super::allocate::{Action, Allocation, Placed, Safepoint};
use super::location::{Location, R10, R11, RSP, SAFEPOINT_OFFSET};
use super::lower::{Kind, Node};
use super::runtime::{self, LEFT, RUN_FRAME, Routines};
use super::{Assembler, Exit, State, asm, memory};
use crate::{Descrs, Gap, Op, Trace};
use conditions::Condition;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use rustc_hash::FxHashMap;
use sidewinder_gc::raw::thread;

pub(super) struct Context<'a> {
    pub trace: &'a Trace,
    pub descrs: &'a Descrs,
    pub routines: &'a Routines,
    pub state: &'a State,
}

#[derive(Default)]
pub(super) struct Emitted {
    pub code: Vec<u8>,
    pub exits: Vec<Exit>,
    pub safepoints: Vec<Safepoint>,
    pub invalidation_points: Vec<(usize, usize)>,
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>)>;

struct Emitter<'a> {
    context: Context<'a>,
    code: Assembler,
    base: usize,
    emitted: Emitted,
    label: DynamicLabel,
    out_of_line: Vec<(DynamicLabel, Deferred<'a>)>,
    /// The words that follow the code.
    constants: FxHashMap<u64, DynamicLabel>,
}

pub(super) fn emit(context: Context, nodes: &[Node], allocation: Allocation, gap: Gap) -> Emitted {
    let calls = context.trace.insts.iter().filter(|inst| inst.op == Op::Call).map(|call| &context.descrs[call.call()]);
    let call_words = calls.map(|call| call.arguments.len().max(call.results.len())).max().unwrap_or(0);
    let frame_size = ((1 + allocation.slot_count + call_words) * 8).next_multiple_of(16) as i32;

    let base = context.state.memory.next_address();
    let mut code = Assembler::new(base);
    match gap {
        Gap::Entry(_) => asm!(code; push rbp; mov rbp, rsp; sub rsp, frame_size),
        Gap::Exit(_) => asm!(code; lea rsp, [rbp - frame_size]),
    }
    let (label, (emitted, out_of_line, constants)) = (code.new_dynamic_label(), Default::default());
    let mut emitter = Emitter { context, code, base, emitted, label, out_of_line, constants };
    for action in allocation.actions {
        match action {
            Action::Move { to, from } => emitter.copy(to, from),
            Action::Run(placed) => emitter.node(&nodes[placed.node], placed),
        }
    }
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn here(&self) -> usize {
        self.base + self.code.offset().0
    }

    fn finish(mut self) -> Emitted {
        for (label, code) in std::mem::take(&mut self.out_of_line) {
            asm!(self.code; =>label);
            code(&mut self);
        }
        asm!(self.code; .align 8);
        for (bits, label) in self.constants {
            asm!(self.code; =>label; .u64 bits);
        }
        Emitted { code: self.code.finalize().expect("every label is placed"), ..self.emitted }
    }

    /// Returns the label of `code`, which is written after the trace.
    fn defer(&mut self, code: impl FnOnce(&mut Emitter<'a>) + 'static) -> DynamicLabel {
        let label = self.code.new_dynamic_label();
        self.out_of_line.push((label, Box::new(code)));
        label
    }

    /// Like `defer`, but then it comes back, to where the caller places the second label.
    fn detour(&mut self, code: impl FnOnce(&mut Emitter<'a>) + 'static) -> (DynamicLabel, DynamicLabel) {
        let back = self.code.new_dynamic_label();
        let away = self.defer(move |emitter| {
            code(emitter);
            asm!(emitter.code; jmp =>back);
        });
        (away, back)
    }

    fn call_routine(&mut self, routine: usize) {
        self.code.push(0xe8);
        self.code.extend(memory::displacement(self.here() + 4, routine));
    }

    fn node(&mut self, node: &Node, mut placed: Placed) {
        let safepoint = placed.safepoint.take().map(|safepoint| {
            self.emitted.safepoints.push(safepoint);
            (self.context.state.safepoints.len() + self.emitted.safepoints.len() - 1) as i32
        });
        let (inst, result) = (node.inst, placed.result.unwrap_or_default());
        let slot = || self.context.trace.immediate(inst, 0) as i32 * 8;
        match (&node.kind, inst.op) {
            (_, op) if op.is_guard() => self.guard(node, placed),
            (Kind::Allocate { size, words }, _) => {
                self.allocate(result, *size, words, safepoint.expect("it may collect"))
            }
            (&Kind::Allocated { distance }, _) => self.add_constant(result, placed.operands[0], distance),
            (&Kind::Store { barrier }, _) => self.store(inst.field(), &placed.operands, barrier),
            (_, Op::Load | Op::LoadItem) => self.load(result, inst.field(), &placed.operands),
            (_, Op::StackLoad) => {
                let offset = slot();
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]; mov Rq(result), [r11 + offset]);
            }
            (_, Op::StackAddress) => {
                let offset = slot();
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]; lea Rq(result), [r11 + offset]);
            }
            (_, Op::StackStore) => {
                let offset = slot();
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]);
                self.store_word(R11, offset, placed.operands[1], R10);
            }
            (_, Op::StackGrow) => {
                let size = slot();
                asm!(self.code; add QWORD [r15 + thread::STACK_TOP], size);
            }
            (_, Op::CallsLeft) => asm!(self.code; mov Rq(result), [r15 + thread::CALLS_LEFT]),
            (_, Op::AddCallsLeft) => {
                let change = self.context.trace.immediate(inst, 0) as i32;
                asm!(self.code; add QWORD [r15 + thread::CALLS_LEFT], change);
            }
            (_, Op::Call) => self.call(self.context.descrs[inst.call()].address, &placed.list, safepoint),
            (_, Op::CallTrace) => {
                self.call_trace(self.context.trace.immediate(inst, 0), safepoint.expect("it may collect"))
            }
            (_, Op::Result) => self.load_word(result, RSP, self.context.trace.immediate(inst, 1) as i32 * 8),
            (_, Op::Label) => asm!(self.code; .align 16; =>self.label),
            (_, Op::Jump) => asm!(self.code; jmp =>self.label),
            (_, Op::JumpToTrace) => {
                self.load_entry(self.context.trace.immediate(inst, 0));
                asm!(self.code; leave; jmp QWORD [rax]);
            }
            (_, Op::Finish) => asm!(self.code; leave; ret),
            (_, op) if op.result() == crate::Form::Flag => self.materialize_flag(op, result, &placed.operands),
            (_, op) => self.arithmetic(op, result, &placed.operands),
        }
    }

    fn guard(&mut self, node: &Node, placed: Placed) {
        let (index, is_patched) = (self.emitted.exits.len(), node.inst.op == Op::GuardNotInvalidated);
        let (number, point) = ((self.context.state.exits.len() + index) as i32, self.here());
        let fail = self.defer(move |emitter| {
            let stub = emitter.here();
            emitter.emitted.exits[index].stub = stub;
            emitter.emitted.invalidation_points.extend(is_patched.then_some((point, stub)));
            asm!(emitter.code; push DWORD number);
            emitter.code.extend(memory::jump(emitter.here(), emitter.context.routines.exit));
        });
        let branch = if is_patched {
            // A five-byte `nop`, with room for a jump.
            self.code.extend([0x0f, 0x1f, 0x44, 0x00, 0x00]);
            None
        } else if let (Kind::Guard { test: Op::IsFloat }, Some(result)) = (&node.kind, placed.result) {
            self.unbox_float(result, placed.operands[0], Some(fail));
            None
        } else {
            let holds = match node.kind {
                Kind::Guard { test } => self.test(test, &placed.operands, placed.result),
                Kind::GuardField { field } => self.test_field(field, placed.operands[0], placed.operands[1]),
                _ => self.test(Op::Not, &placed.operands, None).negated(),
            };
            self.jump_if(if node.inst.op == Op::GuardTrue { holds.negated() } else { holds }, fail);
            Some(self.here())
        };
        let types = self.context.trace.list(node.inst).iter().map(|&value| self.context.trace.ty(value)).collect();
        self.emitted.exits.push(Exit { locations: placed.list, types, stub: 0, branch });
    }

    fn name_innermost_frame(&mut self) {
        asm!(self.code; mov r11, [r15 + thread::MACHINE_STATE]; mov [r11 + RUN_FRAME], rbp);
    }

    fn call(&mut self, address: usize, arguments: &[Location], safepoint: Option<i32>) {
        (0..).zip(arguments).for_each(|(index, &argument)| self.store_word(RSP, index * 8, argument, R10));
        if let Some(number) = safepoint {
            asm!(self.code; mov DWORD [rbp + SAFEPOINT_OFFSET], number);
            self.name_innermost_frame();
        }
        asm!(self.code; mov rdi, rsp; mov rax, QWORD address as i64; call rax);
    }

    fn load_entry(&mut self, entry: i64) {
        let address = std::ptr::from_ref(&*self.context.state.entries[entry as usize]) as i64;
        asm!(self.code; mov rax, QWORD address);
    }

    fn call_trace(&mut self, entry: i64, safepoint: i32) {
        let (left, back) = self.detour(|emitter| {
            emitter.name_innermost_frame();
            asm!(emitter.code; mov rax, QWORD runtime::complete as *const () as i64; call rax);
        });
        self.load_entry(entry);
        asm!(self.code; mov DWORD [rbp + SAFEPOINT_OFFSET], safepoint; call QWORD [rax]; cmp edx, LEFT);
        self.jump_if(Condition::EQUAL, left);
        asm!(self.code; =>back);
    }
}
