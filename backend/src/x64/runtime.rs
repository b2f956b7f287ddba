//! The boundary between machine code and Rust: the routines that all traces share, and what those call.
//!
//! Invariant: whenever machine code calls something that may collect, its frame holds the number of its safepoint, and
//! `Run::frame` is the innermost frame. The frames of one run are chained by `rbp`, so a call between traces links nothing.

use super::location::{ARGUMENTS, Location, R11, RBP, RSP, SAFEPOINT_OFFSET, members, slot_offset};
use super::{Assembler, Entry, X64Cpu, asm};
use crate::{ExitId, Finished, Gap, MAX_ARGUMENTS};
use dynasmrt::DynasmApi;
use sidewinder_gc::raw::{self, Cx, Reference, thread};
use sidewinder_gc::{Scan, Value, Visitor};
use std::mem::offset_of;

/// In place of `succeeded`: the code has reached a gap.
pub(super) const LEFT: i32 = 2;
pub(super) const RUN_FRAME: i32 = offset_of!(Run, frame) as i32;

/// One stay in machine code, from `Cpu::run` until it returns. The thread's `machine_state` points to the innermost.
#[repr(C)]
pub(super) struct Run {
    pub frame: *mut u8,
    /// Set while an allocation collects, which is the only time that registers hold references.
    pub registers: *mut Saved,
    pub cpu: *const X64Cpu,
}

/// All the registers, by number, and what was pushed just before them.
#[repr(C)]
pub(super) struct Saved {
    registers: [u64; 32],
    _alignment: u64,
    pushed: u64,
}

const SAVED_SIZE: i32 = offset_of!(Saved, pushed) as i32;

// SAFETY: the module's invariant, and the allocator's safepoints.
unsafe impl Scan for Run {
    fn scan(&mut self, visitor: &mut Visitor) {
        // SAFETY: as above. The outermost frame has a null link.
        unsafe {
            let (state, mut frame, mut saved) = ((*self.cpu).state.borrow(), self.frame, self.registers.as_mut());
            while !frame.is_null() {
                let safepoint =
                    &state.safepoints[frame.offset(SAFEPOINT_OFFSET as isize).cast::<u32>().read() as usize];
                safepoint
                    .slots
                    .iter()
                    .for_each(|&slot| visitor.visit(&mut *frame.offset(slot_offset(slot) as isize).cast()));
                if let Some(saved) = saved.take() {
                    members(safepoint.registers).for_each(|register| {
                        visitor.visit(&mut *(&raw mut saved.registers[usize::from(register)]).cast())
                    });
                }
                frame = frame.cast::<*mut u8>().read();
            }
        }
    }
}

fn current() -> *mut Run {
    thread().machine_state.get().cast()
}

pub(super) type Enter =
    unsafe extern "C" fn(entry: *const Entry, arguments: &[u64; MAX_ARGUMENTS], thread: &raw::Thread) -> Finished;

/// The addresses of the shared routines.
pub(super) struct Routines {
    /// An [`Enter`].
    pub enter: usize,
    /// What an entry leads to while it is a gap. Whoever jumps through an entry has its address in `rax`.
    pub missing: usize,
    /// Jumped to with an exit's number pushed.
    pub exit: usize,
    /// These three are called with their argument in `r11`, leave their result there, and preserve all else.
    pub allocate: usize,
    pub remember: usize,
    pub box_float: usize,
}

impl Routines {
    pub fn assemble(base: usize) -> (Routines, Vec<u8>) {
        let mut a = Assembler::new(base);
        asm!(a; push rbp; push rbx; push r12; push r13; push r14; push r15; push rax; mov r15, rdx; mov rax, rdi; mov r11, rsi);
        (0..).zip(ARGUMENTS).for_each(|(index, register)| asm!(a; mov Rq(register), [r11 + index * 8]));
        asm!(a; xor ebp, ebp; call QWORD [rax]; pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret);

        let mut routine = |function: unsafe extern "C" fn(&mut Saved), ending: fn(&mut Assembler)| {
            let start = base + a.offset().0;
            asm!(a; sub rsp, SAVED_SIZE);
            (0..16).for_each(
                |n: u8| asm!(a; mov [rsp + i32::from(n) * 8], Rq(n); movsd [rsp + i32::from(n) * 8 + 128], Rx(n)),
            );
            asm!(a; mov rdi, rsp; mov rax, QWORD function as usize as i64; call rax);
            ending(&mut a);
            start
        };
        let restore: fn(&mut Assembler) = |a| {
            (0..16).filter(|&n| n != RSP).for_each(|n: u8| asm!(a; mov Rq(n), [rsp + i32::from(n) * 8]));
            (0..16).for_each(|n: u8| asm!(a; movsd Rx(n), [rsp + i32::from(n) * 8 + 128]));
            asm!(a; add rsp, SAVED_SIZE; ret);
        };
        let routines = Routines {
            enter: base,
            missing: routine(reach_entry, |a| asm!(a; add rsp, SAVED_SIZE; mov edx, LEFT; ret)),
            exit: routine(reach_exit, |a| asm!(a; mov edx, LEFT; leave; ret)),
            allocate: routine(allocate, restore),
            remember: routine(remember, restore),
            box_float: routine(box_float, restore),
        };
        (routines, a.finalize().expect("it has no labels"))
    }
}

/// # Safety
/// A run is in progress, and each slot among `locations` is in the frame that `saved` has.
unsafe fn reach(gap: impl FnOnce(&super::State) -> (Gap, &[Location]), saved: &Saved) {
    // SAFETY: the caller's promise.
    unsafe {
        let cpu = &*(*current()).cpu;
        let (state, mut values) = (cpu.state.borrow(), cpu.values.borrow_mut());
        let (gap, locations) = gap(&state);
        values.clear();
        values.extend(locations.iter().map(|&location| match location {
            Location::Register(register) => saved.registers[usize::from(register)],
            Location::Slot(slot) => {
                (saved.registers[usize::from(RBP)] as *const u8).offset(slot_offset(slot) as isize).cast::<u64>().read()
            }
            Location::Constant(bits) => bits,
        }));
        cpu.last_gap.set(gap);
    }
}

unsafe extern "C" fn reach_entry(saved: &mut Saved) {
    // SAFETY: see `Routines::missing`.
    unsafe {
        let id = (*(saved.registers[0] as *const Entry)).id;
        reach(|state| (Gap::Entry(id), &state.entries[id.0 as usize].inputs), saved);
    }
}

unsafe extern "C" fn reach_exit(saved: &mut Saved) {
    // SAFETY: see `Routines::exit`.
    unsafe {
        reach(|state| (Gap::Exit(ExitId(saved.pushed as u32)), &state.exits[saved.pushed as usize].locations), saved)
    }
}

unsafe extern "C" fn allocate(saved: &mut Saved) {
    let (run, size) = (current(), saved.registers[usize::from(R11)] as usize);
    // SAFETY: a run is in progress, and its code has named its safepoint and will make objects of the bytes.
    unsafe {
        ((*run).frame, (*run).registers) = (saved.registers[usize::from(RBP)] as *mut u8, saved);
        let object = raw::allocate_polling(Cx::assume(), size);
        (*std::mem::take(&mut (*run).registers)).registers[usize::from(R11)] = object;
    }
}

unsafe extern "C" fn remember(saved: &mut Saved) {
    // SAFETY: the barrier passes the object that it has just stored into.
    raw::remember(unsafe { Reference::from_bits(saved.registers[usize::from(R11)]) });
}

unsafe extern "C" fn box_float(saved: &mut Saved) {
    let r11 = &mut saved.registers[usize::from(R11)];
    *r11 = Value::from_f64(f64::from_bits(*r11)).bits();
}

/// Called by a trace whose callee has returned `LEFT`.
pub(super) unsafe extern "C" fn complete() -> Finished {
    // SAFETY: a run is in progress, and its code has named its safepoint.
    unsafe {
        let cpu = &*(*current()).cpu;
        (cpu.complete)(cpu.last_gap.get())
    }
}
