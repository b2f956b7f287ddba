//! Writes machine code for the allocator's actions, in order. What is rare goes out of line, after the trace.
//!
//! Invariant: any operand may be in a register, in a slot or a constant, and a result may share an operand's register.
//! Between nodes, the scratch registers and the flags hold nothing.

mod arithmetic;
mod calls;
mod conditions;
mod floats;
mod guards;
mod heap;
mod operands;

use super::allocate::{Action, Allocation, Placed};
use super::code::{Code, Label};
use super::location::{FIXED_WORDS, Location, R10, R11, RSP};
use super::lower::{Kind, Node};
use super::memory::{self, Image};
use super::runtime::Routines;
use super::{Assembler, State, asm};
use crate::{Descrs, Form, Gap, Op, Trace, Type};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use rustc_hash::FxHashMap;
use sidewinder_gc::raw::thread;

/// Which instructions beyond SSE2 may be used.
#[derive(Clone, Copy, Default)]
pub(super) struct Extensions {
    bmi2: bool,
    avx: bool,
}

impl Extensions {
    pub fn detect() -> Extensions {
        #[cfg(target_arch = "x86_64")]
        return Extensions { bmi2: is_x86_feature_detected!("bmi2"), avx: is_x86_feature_detected!("avx") };
        #[cfg(not(target_arch = "x86_64"))]
        Extensions::default()
    }
}

pub(super) struct Context<'a> {
    pub trace: &'a Trace,
    pub descrs: &'a Descrs,
    pub routines: &'a Routines,
    pub extensions: Extensions,
    pub marks_calls: bool,
    /// The label of another trace, if this one ends there.
    pub target: Option<Label>,
    pub state: &'a mut State,
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>)>;

struct Emitter<'a> {
    context: Context<'a>,
    code: Assembler,
    references: Vec<(usize, usize)>,
    kept: Code,
    label: DynamicLabel,
    out_of_line: Vec<([DynamicLabel; 2], Deferred<'a>)>,
    stubs: Vec<DynamicLabel>,
    /// How many slots the last `stack_grow` has added, if it surely ran.
    lent: i32,
    /// The words that follow the code.
    constants: FxHashMap<u64, DynamicLabel>,
}

pub(super) fn emit(context: Context, nodes: &[Node], allocation: Allocation, gap: Gap) -> (Code, Image) {
    let Allocation { actions, lists, slot_count, label_places } = allocation;
    let calls = nodes.iter().filter(|node| matches!(node.inst.op, Op::Call | Op::CallIndirect));
    let outgoing = calls.map(|call| calls::outgoing_words(&context.descrs[call.inst.call()])).max().unwrap_or(0);
    let frame_size = ((FIXED_WORDS + slot_count + outgoing) * 8).next_multiple_of(16) as i32;

    let mut code = Assembler::new(0);
    match gap {
        Gap::Entry(_) => asm!(code; push rbp; mov rbp, rsp; sub rsp, frame_size),
        Gap::Exit(_) => asm!(code; lea rsp, [rbp - frame_size]),
    }
    let (label, (references, kept, out_of_line, stubs, constants)) = (code.new_dynamic_label(), Default::default());
    let mut emitter = Emitter { context, code, references, kept, label, out_of_line, stubs, constants, lent: 0 };
    let mut start = 0;
    for action in actions {
        match action {
            Action::Move { to, from } => emitter.copy(to, from),
            Action::Run(placed) => {
                let node = &nodes[placed.node];
                emitter.node(node, &lists[placed.list.clone()], placed);
                emitter.kept.owners.push((start, Some(node.position as u32)));
                start = emitter.here() as u32;
            }
        }
    }
    emitter.kept.owners.push((start, None));
    let address = emitter.code.labels().resolve_dynamic(label).ok().map(|offset| offset.0);
    emitter.kept.label = address.map(|address| Label { address, frame_size, slot_count, places: label_places });
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn here(&self) -> usize {
        self.code.offset().0
    }

    fn finish(mut self) -> (Code, Image) {
        let out_of_line = self.here();
        for ([away, back], code) in std::mem::take(&mut self.out_of_line) {
            asm!(self.code; =>away);
            code(&mut self);
            asm!(self.code; jmp =>back);
        }
        self.stubs();
        self.kept.sections = [out_of_line, self.here()];
        asm!(self.code; .align 8);
        for (bits, label) in self.constants {
            asm!(self.code; =>label; .u64 bits);
        }
        (self.kept, Image { bytes: self.code.finalize().expect("every label is placed"), references: self.references })
    }

    /// Returns the label of `code`, which is written after the trace, and then the label that it comes back to, which
    /// the caller places.
    fn detour(&mut self, code: impl FnOnce(&mut Emitter<'a>) + 'static) -> (DynamicLabel, DynamicLabel) {
        let labels = [self.code.new_dynamic_label(), self.code.new_dynamic_label()];
        self.out_of_line.push((labels, Box::new(code)));
        labels.into()
    }

    /// Writes a jump or call to other code. Its displacement is filled in once this has an address.
    fn refer(&mut self, opcode: u8, target: usize) {
        self.code.extend([opcode, 0, 0, 0, 0]);
        self.references.push((self.here(), target));
    }

    fn call_routine(&mut self, routine: usize) {
        self.refer(0xe8, routine);
    }

    fn jump_to(&mut self, target: usize) {
        self.refer(memory::JUMP, target);
    }

    fn node(&mut self, node: &Node, list: &[Location], mut placed: Placed) {
        let safepoint = placed.safepoint.take().map(|safepoint| self.register_safepoint(*safepoint));
        let (inst, result, trace) = (node.inst, placed.result.unwrap_or_default(), self.context.trace);
        let immediate = || trace.immediate(inst, 0);
        if self.context.marks_calls && matches!(inst.op, Op::Call | Op::CallIndirect | Op::CallIf | Op::CopyItems) {
            asm!(self.code; lea r11, [>here]; here:; mov [r15 + thread::CALL_SITE], r11);
        }
        match (&node.kind, inst.op) {
            (_, op) if op.is_guard() => self.guard(node, &placed, list),
            (Kind::Allocate { size, words }, _) => {
                self.allocate(result, *size, words, safepoint.expect("it may collect"))
            }
            (&Kind::Allocated { distance }, _) => self.add_constant(result, placed.operands[0], distance),
            (&Kind::Store { barrier }, _) => self.store(inst.field(), &placed.operands, barrier),
            (_, Op::Load | Op::LoadItem | Op::RawLoad) => self.load(result, inst.field(), &placed.operands),
            (_, Op::CopyItems) => self.copy_items(inst.field(), list),
            (_, Op::Copy) => self.put(result, placed.operands[0]),
            (_, Op::KeepAlive) => {}
            (_, Op::StackLoad) => {
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]);
                self.load_word(result, R11, immediate() as i32 * 8);
            }
            (_, Op::StackAddress) => {
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]);
                self.add_constant(result, Location::Register(R11), immediate() as i32 * 8);
            }
            (_, Op::StackStore) => {
                asm!(self.code; mov r11, [r15 + thread::STACK_TOP]);
                self.store_word(R11, immediate() as i32 * 8, placed.operands[1], R10);
            }
            (_, Op::StackGrow) => {
                self.lent = immediate().max(0) as i32;
                asm!(self.code; add QWORD [r15 + thread::STACK_TOP], immediate() as i32 * 8);
            }
            (_, Op::CallsLeft) => asm!(self.code; mov Rq(result), [r15 + thread::CALLS_LEFT]),
            (_, Op::AddCallsLeft) => asm!(self.code; add QWORD [r15 + thread::CALLS_LEFT], immediate() as i32),
            (_, Op::Call | Op::CallIndirect) => self.call(inst, &placed, list, safepoint),
            (_, Op::CallIf) => self.call_if(node, &placed, list),
            (_, Op::CallTrace) => self.call_trace(immediate(), safepoint.expect("it may collect")),
            (_, Op::Result) => self.load_word(result, RSP, trace.immediate(inst, 1) as i32 * 8),
            (_, Op::Label) => {
                self.lent = 0;
                self.pad_to(16);
                asm!(self.code; =>self.label);
            }
            (_, Op::Jump) => asm!(self.code; jmp =>self.label),
            (_, Op::JumpToLabel) => {
                let Label { address, frame_size, .. } = self.context.target.take().expect("it was verified");
                asm!(self.code; lea rsp, [rbp - frame_size]);
                self.jump_to(address);
            }
            (_, Op::JumpToTrace) => {
                self.load_entry(immediate());
                asm!(self.code; leave; jmp QWORD [rax]);
            }
            (_, Op::Finish) => asm!(self.code; leave; ret),
            (_, op) if op.result() == Form::Flag => self.materialize_flag(op, result, &placed.operands),
            (_, op) if op.operands().iter().chain([&op.result()]).any(|form| form.ty() == Some(Type::Float)) => {
                self.float_arithmetic(op, result, &placed.operands)
            }
            (_, op) => self.arithmetic(op, result, &placed.operands),
        }
    }

    /// With as few instructions as will do, since they are run on the way into a loop.
    fn pad_to(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 4] = [&[0x90], &[0x66, 0x90], &[0x0f, 0x1f, 0x40, 0], &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]];
        let padding = self.here().wrapping_neg() % alignment;
        NOPS.into_iter().filter(|nop| padding & nop.len() != 0).for_each(|nop| self.code.extend(nop));
    }
}
