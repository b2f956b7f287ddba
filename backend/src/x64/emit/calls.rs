//! Calls. Invariant: a callee that may collect finds the number of its caller's safepoint in the caller's frame.

use super::conditions::Condition;
use super::operands::xmm;
use super::{Emitter, Placed};
use crate::descr::FLOAT_REGISTERS;
use crate::x64::allocate::Safepoint;
use crate::x64::asm;
use crate::x64::location::*;
use crate::x64::lower::Node;
use crate::x64::moves::sequence;
use crate::x64::runtime::{self, LEFT, RUN_FRAME};
use crate::{CallDescr, Convention, EntryId, FieldId, Inst, Op, Storage, Type};
use dynasmrt::{DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::thread;

/// How much a call needs at `rsp`, in words.
pub(super) fn outgoing_words(descr: &CallDescr) -> usize {
    match descr.convention {
        Convention::Words => descr.arguments.len().max(descr.results.len()),
        Convention::SystemV => c_arguments(descr).filter(Option::is_none).count(),
    }
}

impl Emitter<'_> {
    /// Its key goes into the frame, which also clears the token.
    pub(super) fn register_safepoint(&mut self, safepoint: Safepoint) -> i32 {
        let state = &mut *self.context.state;
        let key = state.safepoints.insert((state.catalog.next_id(), safepoint));
        self.kept.safepoints.push(key);
        key as i32
    }

    fn name_innermost_frame(&mut self) {
        asm!(self.code; mov r11, [r15 + thread::MACHINE_STATE]; mov [r11 + RUN_FRAME], rbp);
    }

    fn call_address(&mut self, address: usize) {
        asm!(self.code; mov rax, QWORD address as i64; call rax);
    }

    pub(super) fn call(&mut self, inst: Inst, placed: &Placed, arguments: &[Location], safepoint: Option<i32>) {
        let descr = &self.context.descrs[inst.call()];
        if let Some(key) = safepoint {
            asm!(self.code; mov QWORD [BYTE rbp + SAFEPOINT_OFFSET as i8], key);
            self.name_innermost_frame();
        }
        let direct = Location::Constant(descr.address as u64);
        self.pass_and_call(descr, if inst.op == Op::CallIndirect { placed.operands[0] } else { direct }, arguments);
    }

    /// Registers are saved out of line, so a call that is not made costs the allocator nothing.
    pub(super) fn call_if(&mut self, node: &Node, placed: &Placed, arguments: &[Location]) {
        let (call, arguments, saved) = (node.inst.call(), arguments.to_vec(), placed.saved);
        let (make, back) = self.detour(move |emitter| {
            let descr = &emitter.context.descrs[call];
            let places = || (outgoing_words(descr) as i32..).map(|word| word * 8).zip(members(saved));
            let size = ((outgoing_words(descr) + saved.count_ones() as usize) * 8).next_multiple_of(16) as i32;
            asm!(emitter.code; sub rsp, size);
            places().for_each(|(offset, register)| emitter.store_word(RSP, offset, Location::Register(register), R10));
            emitter.pass_and_call(descr, Location::Constant(descr.address as u64), &arguments);
            places().for_each(|(offset, register)| emitter.load_word(register, RSP, offset));
            asm!(emitter.code; add rsp, size);
        });
        self.branch(node, placed, true, make);
        asm!(self.code; =>back);
    }

    fn pass_and_call(&mut self, descr: &CallDescr, address: Location, arguments: &[Location]) {
        if descr.convention == Convention::Words {
            (0..).zip(arguments).for_each(|(index, &argument)| self.store_word(RSP, index * 8, argument, R10));
            self.put(RAX, address);
            return asm!(self.code; mov rdi, rsp; call rax);
        }
        let passed = || c_arguments(descr).zip(&descr.arguments).zip(arguments);
        for (index, ((_, &storage), &argument)) in (0..).zip(passed().filter(|((register, _), _)| register.is_none())) {
            let scratch = if storage.ty() == Type::Float { FIRST_XMM + XMM15 } else { R10 };
            self.put(scratch, argument);
            self.narrow(scratch, storage);
            self.store_word(RSP, index * 8, Location::Register(scratch), R10);
        }
        self.put(R10, address);
        let in_registers = || passed().filter_map(|((register, &storage), &from)| Some((register?, storage, from)));
        self.put_all(in_registers().map(|(register, _, from)| (register, from)));
        in_registers().for_each(|(register, storage, _)| self.narrow(register, storage));
        // A variadic callee wants a bound on the number of SSE registers that it is given.
        let floats = descr.arguments.iter().filter(|storage| storage.ty() == Type::Float).count().min(FLOAT_REGISTERS);
        asm!(self.code; mov eax, floats as i32; call r10);
        for (register, &storage) in c_results(descr).zip(&descr.results) {
            match xmm(register) {
                Some(float) if storage == Storage::F32 => asm!(self.code; cvtss2sd Rx(float), Rx(float)),
                _ => self.narrow(register, storage),
            }
        }
    }

    /// Each register gets what its source held before any was changed.
    fn put_all(&mut self, moves: impl Iterator<Item = (Register, Location)>) {
        sequence(moves.map(|(to, from)| (Location::Register(to), from)).collect(), |to, from| self.copy(to, from));
    }

    /// Callees may rely on a narrow int having been extended.
    fn narrow(&mut self, register: Register, storage: Storage) {
        match xmm(register) {
            Some(float) if storage == Storage::F32 => asm!(self.code; cvtsd2ss Rx(float), Rx(float)),
            Some(_) => {}
            None => self.extend(register, register, storage),
        }
    }

    pub(super) fn copy_items(&mut self, field: FieldId, operands: &[Location]) {
        let descr = self.context.descrs[field];
        let (offset, stride) = (descr.offset, descr.stride as i32);
        self.put_all([R8, RSI, RCX, RDI, RDX].into_iter().zip(operands.iter().copied()));
        asm!(self.code
            ; imul rsi, rsi, stride; lea rsi, [r8 + rsi + offset]
            ; imul rdi, rdi, stride; lea rdi, [rcx + rdi + offset]
            ; imul rdx, rdx, stride);
        if descr.storage != Storage::Value {
            asm!(self.code; xor ecx, ecx);
        }
        self.call_address(runtime::copy_bytes as *const () as usize);
    }

    pub(super) fn load_entry(&mut self, entry: i64) {
        let address = std::ptr::from_ref(self.context.state.entry(EntryId(entry as u32))) as i64;
        asm!(self.code; mov rax, QWORD address);
    }

    pub(super) fn call_trace(&mut self, entry: i64, safepoint: i32) {
        let (left, back) = self.detour(|emitter| {
            emitter.name_innermost_frame();
            emitter.call_address(runtime::complete as *const () as usize);
        });
        if self.lent > 0 {
            self.context.state.safepoints[safepoint as usize].1.has_floor = true;
            asm!(self.code; mov rax, [r15 + thread::STACK_TOP]; sub rax, self.lent * 8; mov [BYTE rbp + FLOOR_OFFSET as i8], rax);
        }
        self.load_entry(entry);
        asm!(self.code; mov QWORD [BYTE rbp + SAFEPOINT_OFFSET as i8], safepoint; call QWORD [rax]; cmp edx, LEFT);
        self.jump_if(Condition::EQUAL, left);
        asm!(self.code; =>back);
    }
}
