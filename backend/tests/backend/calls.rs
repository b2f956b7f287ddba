//! The functions that test traces call. Each logs its arguments, and destroys every register that it may.

use crate::describe::Token;
use crate::machine::{self, log};
use crate::shapes::{Node, Slabs};
use crate::values::{Kind, node_holding, random_float, random_int, random_value};
use fastrand::Rng;
use sidewinder_backend::Type::{Float as F, Int as I, Value as V};
use sidewinder_backend::{CallDescr, CodeId, Convention, Effects, EntryId, Storage, Type};
use sidewinder_gc::raw::{self, CARD_SIZE, Cx, header, thread, with_roots};
use sidewinder_gc::{Object, Value};

/// The entry that `reenter` runs. It takes two values.
pub const LEAF: EntryId = EntryId(2);

/// Names, arguments and results.
const SIGNATURES: [(&str, &[Type], &[Type]); 12] = [
    ("pure", &[I, F], &[F, I]),
    ("observe", &[I, F, V, I, F, V, I, F, V, I, F, V, I, F, V, I], &[]),
    ("produce", &[], &[I, F, V, I, F, V, I, F, V, I, F, V, I, F, V, F]),
    ("link", &[V, V], &[V]),
    ("read_slot", &[I], &[V]),
    ("want_poll", &[], &[]),
    ("promote", &[V, F, V], &[V, I, V]),
    ("collect", &[V], &[V]),
    ("reenter", &[V, V], &[V]),
    ("invalidate", &[I], &[]),
    ("force", &[I, V], &[F, V]),
    ("remembered", &[V], &[I]),
];

pub fn effects(name: &str) -> Effects {
    match name {
        "pure" => Effects::Pure,
        "link" => Effects::Writes(vec!["Node.left"]),
        "promote" | "collect" | "reenter" | "invalidate" | "force" | "c_force" => Effects::Anything,
        _ => Effects::WritesEverything,
    }
}

pub fn all() -> Vec<CallDescr> {
    macro_rules! functions {
        ($($index:literal)*) => { [$(function::<$index> as *const () as usize),*] };
    }
    let describe = |(&(name, arguments, results), address): (&(_, &[Type], &[Type]), _)| {
        let [arguments, results] = [arguments, results].map(|types| types.iter().copied().map(Storage::of).collect());
        CallDescr::new(name, address, Convention::Words, arguments, results, effects(name))
    };
    SIGNATURES.iter().zip(functions!(0 1 2 3 4 5 6 7 8 9 10 11)).map(describe).collect()
}

unsafe extern "C" fn function<const INDEX: usize>(words: *mut u64) {
    let (name, arguments, results) = SIGNATURES[INDEX];
    // SAFETY: the descr made from this signature promises the words and their types.
    unsafe {
        let given = arguments.iter().enumerate().map(|(at, &ty)| (ty, words.add(at).read())).collect();
        words.copy_from(perform(name, given, results.iter().copied()).as_ptr(), results.len());
    }
    destroy_registers();
}

/// Does what the function called `name` does, and makes up its results from its arguments.
///
/// # Safety
/// The values in `given` are live. The caller has rooted everything if `name` may collect.
pub unsafe fn perform(
    name: &'static str,
    mut given: Vec<(Type, u64)>,
    results: impl Iterator<Item = Type>,
) -> Vec<u64> {
    // SAFETY: the caller's promise.
    unsafe {
        if name == "read_slot" {
            given[0] = (V, (given[0].1 as *const u64).read());
        }
        let mut rng = Rng::with_seed(log(Token::Event(name, 0), given.iter().copied()));
        let mut values: Vec<_> = given.iter().filter(|word| word.0 == V).map(|word| Value::from_bits(word.1)).collect();
        match name {
            "link" => Node::of(values[0]).into_iter().for_each(|node| node.set_left(node_holding(values[1]).value())),
            "remembered" => {
                _ = log(Token::Event("remembered parts", 0), [(I, remembered_parts(values[0].object().unwrap()))])
            }
            "want_poll" => thread().request(raw::thread::COLLECTION_WANTED),
            "promote" => with_roots(&raw mut values, || raw::promote_all(Cx::assume())),
            "collect" => with_roots(&raw mut values, || Cx::assume().collect()),
            "reenter" => _ = with_roots(&raw mut values, || machine::run(LEAF, &[given[0].1, given[1].1])),
            "invalidate" => machine::cpu().invalidate(CodeId(given[0].1 as u32)),
            "force" | "c_force" => {
                with_roots(&raw mut values, || raw::promote_all(Cx::assume()));
                machine::inspect_and_force(&mut rng);
            }
            _ => {}
        }
        let result = |ty| match ty {
            I => random_int(&mut rng) as u64,
            F => random_float(&mut rng).to_bits(),
            _ => values.pop().unwrap_or_else(|| random_value(&mut rng, Kind::Any)).bits(),
        };
        results.map(result).collect()
    }
}

/// Of an old object: a bit for each dirty card, or else one for the whole.
fn remembered_parts(object: Object) -> u64 {
    let reference = object.reference();
    if Slabs::of(object.value()).is_none() {
        return (!reference.has_flag(header::NEEDS_BARRIER)).into();
    }
    let first = reference.pointer::<u8>(header::FLAGS_OFFSET) as usize / CARD_SIZE;
    // SAFETY: this is how compiled code finds the table, which has a byte for each card of the old space.
    let cards = unsafe {
        let table = *std::ptr::from_ref(thread()).byte_offset(raw::thread::CARDS as isize).cast::<usize>();
        std::slice::from_raw_parts(table.wrapping_add(first) as *const u8, object.size().div_ceil(CARD_SIZE))
    };
    cards.iter().fold(0, |bits, &card| bits << 1 | u64::from(card))
}

/// Also checks that the stack was aligned: `movaps` faults if it was not.
#[inline(always)]
pub fn destroy_registers() {
    // SAFETY: it writes only what a C callee may, and stack space that it has taken.
    unsafe {
        std::arch::asm!(
            ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\r, -4",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "movq xmm\\n, rsp",
            ".endr",
            "sub rsp, 16",
            "movaps [rsp], xmm0",
            "add rsp, 16",
            clobber_abi("C"),
        );
    }
}
