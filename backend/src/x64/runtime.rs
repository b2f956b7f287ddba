//! The boundary between machine code and Rust: the routines that all traces share, and what those call.
//!
//! Invariant: whenever machine code calls something that may collect, its frame holds the key of its safepoint, and
//! `Run::frame` is the innermost frame. The frames of one run are chained by `rbp`, so a call between traces links
//! nothing.

use super::allocate::Safepoint;
use super::code::Way;
use super::location::{
    ARGUMENTS, FLOOR_OFFSET, Location, R10, R11, RBP, RSP, SAFEPOINT_OFFSET, TOKEN_OFFSET, members, slot_offset,
};
use super::memory::{CodeMemory, Image};
use super::{Assembler, Entry, State, X64Cpu, asm};
use crate::{CodeId, ExitId, Finished, Gap, MAX_ARGUMENTS, Waiting};
use dynasmrt::DynasmApi;
use sidewinder_gc::raw::{self, Cx, Reference, thread};
use sidewinder_gc::{Scan, Value, Visitor};
use std::io;
use std::mem::offset_of;
use std::num::NonZeroU32;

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
    pub outer: *mut Run,
}

/// All the registers, by number.
#[repr(C)]
pub(super) struct Saved {
    registers: [u64; 32],
}

/// Added to the key in a frame once a minor collection has scanned it. Its next call writes a new key, so until then neither
/// it nor its callers change.
const SCANNED: u32 = 1 << 31;

/// With a return address, it keeps the stack aligned.
const SAVED_SIZE: i32 = size_of::<Saved>() as i32 + 8;

/// The frame of a trace that is in a call, or has just left through a guard.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Frame(*mut u8);

impl Frame {
    /// # Safety
    /// The frame exists, and has a `T` at `offset`.
    unsafe fn at<'a, T>(self, offset: i32) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.offset(offset as isize).cast() }
    }

    /// # Safety
    /// The frame exists, and its call may collect.
    unsafe fn safepoint(self, state: &State) -> &(CodeId, Safepoint) {
        // SAFETY: the module's invariant.
        &state.safepoints[(unsafe { *self.at::<u32>(SAFEPOINT_OFFSET) } & !SCANNED) as usize]
    }

    /// # Safety
    /// The frame exists, and has the slot if `location` is one.
    unsafe fn read(self, location: Location, registers: &[u64]) -> u64 {
        match location {
            Location::Register(register) => registers[usize::from(register)],
            // SAFETY: the caller's promise.
            Location::Slot(slot) => unsafe { *self.at(slot_offset(slot)) },
            Location::Constant(bits) => bits,
        }
    }
}

// SAFETY: the module's invariant, and the allocator's safepoints.
unsafe impl Scan for Run {
    fn scan(&mut self, visitor: &mut Visitor) {
        // SAFETY: as above. The outermost frame has a null link.
        unsafe {
            let (state, mut frame, mut saved) =
                ((*self.cpu).state.borrow(), Frame(self.frame), self.registers.as_mut());
            let (is_minor, mut fresh, mut floor) = (!visitor.wants_old_objects(), Vec::new(), std::ptr::null_mut());
            while !frame.0.is_null() {
                let key = frame.at::<u32>(SAFEPOINT_OFFSET);
                if is_minor && *key & SCANNED != 0 {
                    floor = *frame.at(FLOOR_OFFSET);
                    visitor.skip_slots_below(floor);
                    break;
                }
                *key |= if is_minor { SCANNED } else { 0 };
                let (_, safepoint) = frame.safepoint(&state);
                safepoint.slots.iter().for_each(|&slot| visitor.visit(frame.at(slot_offset(slot))));
                if let Some(saved) = saved.take() {
                    members(safepoint.registers).for_each(|register| {
                        visitor.visit(&mut *(&raw mut saved.registers[usize::from(register)]).cast())
                    });
                }
                fresh.extend(is_minor.then_some((frame, safepoint.has_floor)));
                frame = *frame.at(0);
            }
            // A frame that lends its callee no slots has its caller's floor.
            for (frame, has_floor) in fresh.into_iter().rev() {
                floor = if has_floor { *frame.at(FLOOR_OFFSET) } else { floor };
                *frame.at(FLOOR_OFFSET) = floor;
            }
        }
    }
}

pub(super) fn current() -> *mut Run {
    thread().stack.machine_state.get().cast()
}

/// # Safety
/// As for [`Cpu::waiting`](crate::Cpu::waiting).
pub(super) unsafe fn waiting(state: &State, callee: Option<Waiting>) -> Option<Waiting> {
    // SAFETY: each run in progress is in a call that may collect, so the module's invariant holds.
    unsafe {
        let innermost = |run: *mut Run| run.as_ref().map(|found| (run, Frame(found.frame)));
        let (run, frame) = match callee {
            None => innermost(current())?,
            Some(Waiting { is_outermost: true, place: [run, _], .. }) => innermost((*(run as *mut Run)).outer)?,
            Some(Waiting { place: [run, frame], .. }) => (run as *mut Run, *Frame(frame as *mut u8).at(0)),
        };
        let &(code, Safepoint { guard, .. }) = frame.safepoint(state);
        Some(Waiting {
            code,
            is_outermost: frame.at::<Frame>(0).0.is_null(),
            guard: guard.map(|guard| ExitId { code, guard }),
            token: *frame.at(TOKEN_OFFSET),
            place: [run as usize, frame.0 as usize],
        })
    }
}

/// # Safety
/// It is still waiting.
pub(super) unsafe fn peek(state: &State, waiting: Waiting, index: usize) -> u64 {
    let frame = Frame(waiting.place[1] as *mut u8);
    // SAFETY: the caller's promise. During a call that may force, no value is in a register.
    unsafe { frame.read(frame.safepoint(state).1.for_guard[index], &[]) }
}

/// # Safety
/// It is still waiting.
pub(super) unsafe fn force(waiting: Waiting, token: NonZeroU32) {
    // SAFETY: the caller's promise.
    unsafe { *Frame(waiting.place[1] as *mut u8).at(TOKEN_OFFSET) = token }
}

pub(super) type Enter =
    unsafe extern "C" fn(entry: *const Entry, arguments: &[u64; MAX_ARGUMENTS], thread: &raw::Thread) -> Finished;

/// The addresses of the shared routines.
pub(super) struct Routines {
    /// An [`Enter`].
    pub enter: usize,
    /// What an entry leads to while it is a gap. Whoever jumps through an entry has its address in `rax`.
    pub missing: usize,
    /// Jumped to with the number of a guard in `r10`, and that of its trace in `r11`.
    pub exit: usize,
    /// These three are called with their argument in `r11`, leave their result there, and preserve all else.
    /// `remember` also takes the address of the store, in `r10`.
    pub allocate: usize,
    pub remember: usize,
    pub box_float: usize,
}

impl Routines {
    pub fn install(memory: &mut CodeMemory) -> io::Result<Routines> {
        let mut a = Assembler::new(0);
        asm!(a; push rbp; push rbx; push r12; push r13; push r14; push r15; push rax; mov r15, rdx; mov rax, rdi; mov r11, rsi);
        (0..).zip(ARGUMENTS).for_each(|(index, register)| asm!(a; mov Rq(register), [r11 + index * 8]));
        asm!(a; xor ebp, ebp; call QWORD [rax]; pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret);

        let mut routine = |function: unsafe extern "C" fn(&mut Saved), size: i32, ending: fn(&mut Assembler)| {
            let start = a.offset().0;
            asm!(a; sub rsp, size);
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
        let starts = [
            routine(reach_entry, SAVED_SIZE, |a| asm!(a; add rsp, SAVED_SIZE; mov edx, LEFT; ret)),
            routine(reach_exit, size_of::<Saved>() as i32, |a| asm!(a; mov edx, LEFT; leave; ret)),
            routine(allocate, SAVED_SIZE, restore),
            routine(remember, SAVED_SIZE, restore),
            routine(box_float, SAVED_SIZE, restore),
        ];
        let enter = memory.install(Image { bytes: a.finalize().expect("it has no labels"), ..Image::default() })?.start;
        let [missing, exit, allocate, remember, box_float] = starts.map(|offset| enter + offset);
        Ok(Routines { enter, missing, exit, allocate, remember, box_float })
    }

    /// Of those that a trace calls.
    pub fn names(&self) -> impl Iterator<Item = (usize, &'static str)> {
        [(self.allocate, "allocate"), (self.remember, "remember"), (self.box_float, "box_float")].into_iter()
    }
}

unsafe extern "C" fn reach_entry(saved: &mut Saved) {
    // SAFETY: a run is in progress, and see `Routines::missing`. An entry's inputs are in no frame.
    unsafe {
        let (entry, mut departure) =
            (&*(saved.registers[0] as *const Entry), (*(*current()).cpu).departure.borrow_mut());
        (departure.gap, departure.token) = (Gap::Entry(entry.id), None);
        departure.values.clear();
        departure.values.extend(entry.inputs().map(|input| Frame(std::ptr::null_mut()).read(input, &saved.registers)));
    }
}

unsafe extern "C" fn reach_exit(saved: &mut Saved) {
    let [frame, guard, code] = [RBP, R10, R11].map(|register| saved.registers[usize::from(register)]);
    let (frame, exit) = (Frame(frame as *mut u8), ExitId { code: CodeId(code as u32), guard: guard as u32 });
    // SAFETY: a run is in progress, and see `Routines::exit`.
    unsafe {
        let cpu = &*(*current()).cpu;
        let (state, mut departure) = (cpu.state.borrow(), cpu.departure.borrow_mut());
        let code = &state.catalog[exit.code];
        let is_forced = matches!(code.exits[guard as usize].way, Way::Forced(_));
        (departure.gap, departure.token) = (Gap::Exit(exit), if is_forced { *frame.at(TOKEN_OFFSET) } else { None });
        departure.values.clear();
        let read = |location: Option<Location>| location.map_or(0, |location| frame.read(location, &saved.registers));
        departure.values.extend(code.handed_over(exit.guard).map(read));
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
    let [object, address] = [R11, R10].map(|register| saved.registers[usize::from(register)]);
    // SAFETY: the barrier passes the object that it has just stored into.
    raw::remember(unsafe { Reference::from_bits(object) }, address as usize);
}

unsafe extern "C" fn box_float(saved: &mut Saved) {
    let r11 = &mut saved.registers[usize::from(R11)];
    *r11 = Value::from_f64(f64::from_bits(*r11)).bits();
}

/// `target` is zero unless what is copied holds values.
pub(super) unsafe extern "C" fn copy_bytes(to: *mut u8, from: *const u8, count: usize, target: u64, source: u64) {
    // SAFETY: the precondition of `copy_items`.
    unsafe {
        match target {
            0 => to.copy_from(from, count),
            _ => Reference::from_bits(target).copy_values(to, Reference::from_bits(source), from, count),
        }
    }
}

/// Called by a trace whose callee has returned `LEFT`.
pub(super) unsafe extern "C" fn complete() -> Finished {
    // SAFETY: a run is in progress, and its code has named its safepoint.
    unsafe {
        let cpu = &*(*current()).cpu;
        let gap = cpu.departure.borrow().gap;
        (cpu.complete)(gap)
    }
}
