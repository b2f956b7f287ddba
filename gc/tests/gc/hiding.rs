//! No store can hide an object from the marker.
//!
//! A long array has a holder at its start and a victim at its end. After each number of steps in turn, the victim's only
//! reference moves to the holder, or to something new. The judge is a destructor, so it owes nothing to the verifier.

use crate::support::{Drops, TINY_NURSERY, boxed, finish_cycle, heap, step};
use sidewinder_gc::raw::{self, Checkpoint};
use sidewinder_gc::{
    Array, Coroutine, Description, Record, Stored, Traced, Value, Zeroable, collects, entry, object, statistics,
    unmoving,
};

/// Marking an array of this length takes several steps.
const LONG: usize = 400_000;
const CARDED: usize = 1000;

#[object]
struct Holder {
    field: Value,
    #[immutable]
    traced: Traced<Value>,
    couples: [Couple],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Couple(Value, Value);

// SAFETY: it is two values.
unsafe impl Stored for Couple {
    const VALUE_WORDS: u64 = 0b11;
}

// SAFETY: zero is null.
unsafe impl Zeroable for Couple {}

#[derive(Clone, Copy, Debug)]
enum Way {
    Field,
    Slot,
    Struct,
    Traced,
    SetRecord,
    Item(usize),
    Copy(usize),
    Slice(usize),
    Fill(usize),
    ItemThenRefinement,
    RecordThenRefinement,
    Promoted,
    BornOld,
    Base,
    Argument,
    Description,
    Data,
}

sidewinder_gc::plain!(Way);

fn holder_of(record: Record, field: Value) -> Holder {
    Holder::new_as(record, field, Traced::new(Value::NULL), 1)
}

fn new_record() -> Record {
    Record::new::<Holder>(1).unwrap()
}

/// The victim and its record both keep the witness alive.
fn stage(holder: Value, drops: &Drops) -> Array {
    let (array, record) = (Array::new(LONG), new_record());
    record.set_data(drops.object());
    array.set(0, holder);
    array.set(LONG - 1, holder_of(record, Value::NULL).value());
    array
}

fn holder_for(way: Way) -> Value {
    match way {
        Way::Item(length) | Way::Copy(length) | Way::Slice(length) | Way::Fill(length) => Array::new(length).value(),
        Way::ItemThenRefinement => Array::new(CARDED).value(),
        Way::RecordThenRefinement => {
            Holder::new_as(new_record(), Value::NULL, Traced::new(Value::NULL), CARDED).value()
        }
        _ => holder_of(new_record(), Value::NULL).value(),
    }
}

/// Dirties more cards than the barrier leaves to a minor collection.
fn cause_refinement() {
    let array = Array::new(LONG);
    array.items().fill(array.value());
}

/// Returns what holds the victim now.
#[collects]
fn hide(cx: Cx, way: Way, staged: Array) -> Option<Value> {
    let (holder, array, victim) = (Holder::of(staged.get(0)), Array::of(staged.get(0)), staged.get(LONG - 1));
    let (its_record, fresh) = (victim.object()?.record(), new_record());
    if let Way::Copy(length) = way {
        array?.items().slice(length - 1..length).copy_from(staged.items().slice(LONG - 1..LONG));
    }
    staged.set(LONG - 1, Value::NULL);
    match way {
        Way::Field => holder?.set_field(victim),
        Way::Slot => holder?.object().set_slot(0, victim),
        Way::Struct => holder?.set(0, Couple(Value::NULL, victim)),
        Way::Traced => holder?.traced().with_mut(|held| *held = victim),
        Way::SetRecord => holder?.object().set_record(its_record),
        Way::Item(length) => array?.set(length - 1, victim),
        Way::Copy(_) => {}
        Way::Slice(length) => array?.items().slice(length - 1..length).copy_from_slice(&[victim]),
        Way::Fill(_) => array?.items().fill(victim),
        Way::ItemThenRefinement => {
            array?.set(0, victim);
            cause_refinement();
        }
        Way::RecordThenRefinement => {
            holder?.object().set_record(its_record);
            cause_refinement();
        }
        Way::Promoted => return Some(boxed(victim)),
        Way::BornOld => return Some(unmoving(|| holder_of(fresh, victim)).value()),
        Way::Base => return Record::extending::<Holder>(its_record, 0).map(Record::word),
        Way::Argument => {
            return Some(Record::declare::<Holder>(cx, "List".into(), vec![its_record], None, 0)?.0.word());
        }
        Way::Description => {
            let mut description = Description::default();
            description.vtable.push(victim);
            fresh.describe(cx, description);
            return Some(fresh.word());
        }
        Way::Data => {
            fresh.set_data(victim);
            return Some(fresh.word());
        }
    }
    Some(staged.get(0))
}

/// Starts a cycle, and returns whether it is still under way after so many steps.
#[collects]
fn take_steps(cx: Cx, steps: usize) -> bool {
    cx.collect();
    for _ in 0..steps {
        step(cx);
    }
    statistics().is_collecting
}

#[collects]
fn hide_at_each_step(cx: Cx, way: Way) {
    for steps in 1.. {
        let drops = Drops::default();
        let staged = stage(holder_for(way), &drops);
        if !take_steps(cx, steps) {
            return assert!(steps > 3, "marking took too few steps to hide anything from");
        }
        let holder = hide(cx, way, staged).unwrap();
        finish_cycle(cx);
        assert_eq!(drops.count(), 0, "{way:?} hid an object after {steps} steps");
        std::hint::black_box((holder, staged));
        cx.collect();
        assert_eq!(drops.count(), 1, "{way:?}");
    }
}

fn try_each(ways: &[Way]) {
    let heap = heap(TINY_NURSERY, false);
    ways.iter().for_each(|&way| heap.enter(entry!(hide_at_each_step), way));
}

#[test]
fn in_a_small_object() {
    try_each(&[Way::Field, Way::Slot, Way::Struct, Way::Traced, Way::SetRecord]);
}

#[test]
fn in_an_array() {
    for length in [1, CARDED] {
        try_each(&[Way::Item(length), Way::Copy(length), Way::Slice(length), Way::Fill(length)]);
    }
}

#[test]
fn in_a_card_that_the_barrier_cleans() {
    try_each(&[Way::ItemThenRefinement, Way::RecordThenRefinement]);
}

#[test]
fn in_a_new_object() {
    try_each(&[Way::Promoted, Way::BornOld]);
}

#[test]
fn in_a_new_record() {
    try_each(&[Way::Base, Way::Argument, Way::Description, Way::Data]);
}

/// No minor collection looks at that root.
#[test]
fn in_the_program_of_a_checkpoint() {
    fn finish_cycle_in(cx: raw::Cx, program: Value) {
        // SAFETY: it is the only checkpoint, the program is old, and nothing older changes.
        unsafe { Checkpoint::during(raw::thread().stack.top.get(), program, (), || finish_cycle(cx)) }
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        let drops = Drops::default();
        let staged = stage(Value::NULL, &drops);
        let is_collecting = take_steps(cx, 1);
        let victim = staged.get(LONG - 1);
        staged.set(LONG - 1, Value::NULL);
        finish_cycle_in(cx, victim);
        assert!(is_collecting && drops.count() == 0);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

/// The marker scans a running coroutine when it holds its resumer's stack, and a minor collection skips what is under a
/// checkpoint.
#[test]
fn under_a_checkpoint_of_a_coroutine() {
    #[collects]
    fn work_between_suspensions(cx: Cx) {
        loop {
            Coroutine::suspend(cx, Value::NULL);
            raw::promote_all(cx);
            step(cx);
        }
    }
    fn as_a_guest_call(cx: raw::Cx) {
        // SAFETY: it is the only checkpoint, and nothing older changes, since the call never returns.
        unsafe { Checkpoint::during(raw::thread().stack.top.get(), Value::NULL, (), || work_between_suspensions(cx)) }
    }
    #[collects]
    fn hold(cx: Cx, victim: Value) -> Value {
        as_a_guest_call(cx);
        victim
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        for steps in 1.. {
            let (drops, staged) = (Drops::default(), Array::new(LONG));
            staged.set(LONG - 1, Coroutine::create(entry!(hold), 1 << 16).unwrap().value());
            Coroutine::of(staged.get(LONG - 1)).unwrap().resume(cx, drops.object()).unwrap();
            if !take_steps(cx, steps) {
                return assert!(steps > 3, "marking took too few steps to hide anything from");
            }
            Coroutine::of(staged.get(LONG - 1)).unwrap().resume(cx, Value::NULL).unwrap();
            finish_cycle(cx);
            assert_eq!((drops.count(), staged.len()), (0, LONG), "after {steps} steps");
        }
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
