//! The functions that test programs call, and all the state outside the heap. Invariant: each callee does all that its
//! effects allow it to, as far as it can, and a visible one logs everything that it can see.

use super::scene::describe_values;
use super::world::{Shape, Sort, record_of, value, world};
use rustc_hash::FxBuildHasher;
use sidewinder_backend::{
    CallDescr, CallId, CodeId, Convention, Cpu, Descrs, Effects, FieldDescr, Function, ReferenceCpu, Storage,
};
use sidewinder_gc::Value;
use sidewinder_gc::raw::thread;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::rc::Rc;

#[derive(Default)]
pub struct Outside {
    /// The objects that were there before the program ran. The first is a `Node`.
    pub objects: Vec<u64>,
    pub log: Vec<u64>,
    /// The bridges that have been entered, each with the fuel of that time.
    pub bridges: Vec<(u64, usize)>,
    /// Whether calls that may force and invalidate sometimes do.
    pub is_hostile: bool,
    pub is_forced: bool,
    pub is_invalidated: bool,
    /// While compiled code runs, with how many traces it has.
    pub cpu: Option<(Rc<ReferenceCpu>, u32)>,
}

thread_local! {
    pub static OUTSIDE: RefCell<Outside> = RefCell::default();
    /// The fuel, and then memory for raw loads and stores.
    pub static RAW: Cell<[u64; 3]> = const { Cell::new([0; 3]) };
}

pub fn fuel() -> u64 {
    RAW.get()[0]
}

/// Unless noted they take a value and an int, and give an int and a value.
pub struct Calls {
    pub pure: CallId,
    /// Gives a flag, and if that is true, a `Node`.
    pub as_node: CallId,
    pub reads: CallId,
    /// Gives an object's record, or else zero.
    pub record_of: CallId,
    pub writes: CallId,
    /// The same, with no results.
    pub writes_only: CallId,
    pub writes_everything: CallId,
    pub anything: CallId,
    /// The same, but recorded as a call of `borrower` with the value lent on the stack.
    pub lends: CallId,
    pub borrower: CallId,
    pub allocate: CallId,
    /// Takes an object and its record, and is recorded as `promise_record`.
    pub promise: CallId,
    /// Takes a bridge's number.
    pub enter_bridge: CallId,
}

const FIELDS: [&str; 4] = ["Node.count", "Node.left", "Array.items", "Instance"];

fn hash(content: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(content) >> 16
}

/// Hashes the fields of `object` that `is_read` picks, and gives the first value among them.
fn read(object: u64, is_read: impl Fn(&FieldDescr) -> bool) -> [u64; 2] {
    let (mut sum, mut found) = (0, None);
    for place in Shape::of(object).into_iter().flat_map(|shape| world().places_of(shape)) {
        for index in (0..world().count(object, place.id)).filter(|_| is_read(&place.descr)) {
            let bits = world().load(object, index, place.id);
            let is_value = place.descr.storage == Storage::Value;
            found = found.or(is_value.then_some(bits));
            sum = hash((sum, if is_value { value(bits).int().unwrap_or(0) as u64 } else { bits }));
        }
    }
    [sum % 8, found.unwrap_or(object)]
}

fn pure(object: u64, n: u64) -> [u64; 2] {
    let [sum, found] = read(object, |descr| !descr.mutable);
    [sum.wrapping_add(n), found]
}

fn as_node(object: u64, _: u64) -> [u64; 2] {
    [(Shape::of(object) == Some(Shape::Node)).into(), object]
}

fn reads(object: u64, n: u64) -> [u64; 2] {
    let [sum, found] = read(object, |descr| FIELDS.contains(&descr.name));
    [sum.wrapping_add(n), found]
}

fn current_record(object: u64, _: u64) -> [u64; 2] {
    [record_of(object).map_or(0, |record| record.bits().into()), object]
}

/// Logs what it sees, and changes `argument` and half of the scene's objects in the fields that `is_written` picks.
fn write(argument: u64, n: u64, is_written: impl Fn(&str) -> bool) -> [u64; 2] {
    let seen = hash((describe_values(&[argument]), n, RAW.get(), thread().stack.calls_left.get()));
    let objects = OUTSIDE.with_borrow_mut(|outside| {
        outside.log.push(seen);
        outside.objects.clone()
    });
    let other = objects[seen as usize % objects.len()];
    for object in objects.into_iter().skip((seen >> 12) as usize % 2).step_by(2).chain([argument]) {
        let Some(shape) = Shape::of(object) else { continue };
        for place in world().places_of(shape).filter(|place| place.descr.mutable && is_written(place.descr.name)) {
            for index in 0..world().count(object, place.id) {
                let (old, random) = (world().load(object, index, place.id), hash((seen, place.id, index)));
                let new = match place.sort {
                    Sort::Int => random % 4,
                    Sort::Any if random.is_multiple_of(8) => argument,
                    Sort::Any if value(old).int().is_some() => Value::from_i32(random as i32 & 3).bits(),
                    Sort::OptionalNode if random.is_multiple_of(4) => 0,
                    _ => old,
                };
                world().store(object, index, place.id, new);
            }
        }
        let records = world().alternatives(record_of(object).unwrap());
        if is_written("header.record") && !records.is_empty() && seen.is_multiple_of(3) {
            world().store(
                object,
                0,
                world().header.record,
                records[(seen >> 8) as usize % records.len()].bits().into(),
            );
        }
    }
    RAW.set([fuel(), seen, RAW.get()[2]]);
    [seen % 4, other]
}

fn writes(argument: u64, n: u64) -> [u64; 2] {
    write(argument, n, |name| FIELDS.contains(&name))
}

fn writes_everything(argument: u64, n: u64) -> [u64; 2] {
    write(argument, n, |_| true)
}

pub fn anything(argument: u64, n: u64) -> [u64; 2] {
    let results = writes_everything(argument, n);
    thread().stack.calls_left.set(thread().stack.calls_left.get() + results[0] as i64);
    OUTSIDE.with_borrow_mut(|outside| {
        let whim = if outside.is_hostile { hash(outside.log.last()) % 6 } else { u64::MAX };
        outside.is_forced = whim == 0;
        outside.is_invalidated |= whim == 1;
        let Some((cpu, trace_count)) = &outside.cpu else { return };
        if outside.is_invalidated {
            (0..*trace_count).for_each(|code| cpu.invalidate(CodeId(code)));
        }
        if outside.is_forced {
            // SAFETY: this call may collect, and its callers are waiting for it.
            unsafe {
                let callers = std::iter::successors(cpu.waiting(None), |&callee| cpu.waiting(Some(callee)));
                cpu.force(callers.last().unwrap(), NonZeroU32::MIN);
            }
        }
    });
    results
}

/// The call limit counts one more call while it runs.
fn borrower(address: u64, n: u64) -> [u64; 2] {
    thread().stack.calls_left.set(thread().stack.calls_left.get() + 1);
    // SAFETY: it is given the address of a slot.
    let results = anything(unsafe { (address as *const u64).read() }, n);
    thread().stack.calls_left.set(thread().stack.calls_left.get() - 1);
    results
}

fn promise(object: u64, record: u64) -> [u64; 2] {
    assert_eq!(current_record(object, 0)[0], record, "the program has broken its promise");
    [0; 2]
}

fn enter_bridge(number: u64, _: u64) -> [u64; 2] {
    OUTSIDE.with_borrow_mut(|outside| outside.bridges.push((fuel(), number as usize)));
    [0; 2]
}

macro_rules! on_words {
    ($function:ident) => {{
        unsafe extern "C" fn callee(words: *mut u64) {
            // SAFETY: a caller has room for more words than it passes.
            let words = unsafe { &mut *words.cast::<[u64; 2]>() };
            *words = $function(words[0], words[1]);
        }
        callee
    }};
}

pub fn describe(descrs: &mut Descrs) -> Calls {
    use Storage::{I64, Value};
    let mut add = |name, function: Function, (arguments, results): (&[Storage], &[Storage]), effects| {
        let (address, arguments, results) = (function as usize, arguments.to_vec(), results.to_vec());
        descrs.call(CallDescr::new(name, address, Convention::Words, arguments, results, effects))
    };
    let usual @ (arguments, results) = (&[Value, I64][..], &[I64, Value][..]);
    let nothing = || Effects::Writes(Vec::new());
    Calls {
        pure: add("pure", on_words!(pure), usual, Effects::Pure),
        as_node: add("as_node", on_words!(as_node), usual, Effects::Pure),
        reads: add("reads", on_words!(reads), usual, Effects::Reads(FIELDS.to_vec())),
        record_of: add("record_of", on_words!(current_record), usual, Effects::Reads(vec!["header.record"])),
        writes: add("writes", on_words!(writes), usual, Effects::Writes(FIELDS.to_vec())),
        writes_only: add("writes_only", on_words!(writes), (arguments, &[]), Effects::Writes(FIELDS.to_vec())),
        writes_everything: add("writes_everything", on_words!(writes_everything), usual, Effects::WritesEverything),
        anything: add("anything", on_words!(anything), usual, Effects::Anything),
        lends: add("lends", on_words!(anything), usual, Effects::Anything),
        borrower: add("borrower", on_words!(borrower), (&[I64, I64], results), Effects::Anything),
        allocate: add("allocate", crate::record::allocate_zeroed, (&[Value, I64], &[Value]), nothing()),
        promise: add("promise", on_words!(promise), (&[Value, Value], &[]), nothing()),
        enter_bridge: add("enter_bridge", on_words!(enter_bridge), (&[I64], &[]), nothing()),
    }
}
