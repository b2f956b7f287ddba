//! The checker accepts an allocation, and refuses it once it has been damaged.

use super::super::{allocate::allocate, lower::lower};
use super::*;
use crate::{CallDescr, Effects, Storage};

const LOOP: &str = "v0 = input
    v1 = input
    i2 = untag_int v1
    label [v0, v1, i2]
    i4 = int_div 100, i2
    c5 = call collect [i4]
    guard_not_forced [v0, i4]
    v7 = new 0, 8
    i8 = int_add i2, i4
    jump [v7, v1, i8]";

/// What the checker says once `damage` is done.
fn verdict(damage: impl FnOnce(&mut Allocation)) -> Result<(), String> {
    let (mut descrs, arguments, results) = (Descrs::default(), vec![Storage::I64], Vec::new());
    let (convention, effects) = (Convention::Words, Effects::Anything);
    descrs.call(CallDescr { name: "collect", address: 1, convention, arguments, results, effects });
    let trace = Trace::parse(LOOP, &descrs).unwrap();
    let (nodes, inputs) = (lower(&trace, &descrs), [ARGUMENTS[0], ARGUMENTS[1]].map(Location::Register));
    let mut allocation = allocate(&trace, &descrs, &nodes, &inputs, None);
    damage(&mut allocation);
    check(&trace, &descrs, &nodes, &inputs, None, &allocation).map_err(|invalid| invalid.to_string())
}

fn verdict_on_call(damage: impl FnOnce(&mut Safepoint, u32)) -> String {
    let damage_first = |allocation: &mut Allocation| {
        let mut safepoints = allocation.actions.iter_mut().filter_map(|action| match action {
            Action::Run(placed) => placed.safepoint.as_mut(),
            Action::Move { .. } => None,
        });
        damage(safepoints.next().unwrap(), allocation.slot_count as u32);
    };
    verdict(damage_first).unwrap_err()
}

#[test]
fn no_action_can_be_left_out() {
    let mut count = 0;
    assert_eq!(verdict(|allocation| count = allocation.actions.len()), Ok(()));
    assert!(count > LOOP.lines().count(), "there are moves");
    for index in 0..count {
        assert!(verdict(|allocation| _ = allocation.actions.remove(index)).is_err(), "action {index}");
    }
}

#[test]
fn a_wrong_safepoint_is_blamed_on_its_instruction() {
    let blamed = |problem| format!("instruction 5, `call`: {problem}");
    assert_eq!(verdict_on_call(|map, _| _ = map.slots.pop()), blamed("its map lacks a live reference"));
    assert_eq!(
        verdict_on_call(|map, slot_count| map.slots = (0..slot_count).collect()),
        blamed("its map has a place that holds no reference, or a stale one")
    );
    assert_eq!(verdict_on_call(|map, _| map.registers = 1), blamed("its map has a register, which a callee hides"));
    assert_eq!(
        verdict_on_call(|map, _| map.for_guard.reverse()),
        blamed("what its guard hands over cannot be found during the call")
    );
}

#[test]
fn a_label_must_list_every_place_that_its_loop_relies_on() {
    let mut count = 0;
    assert_eq!(verdict(|allocation| count = allocation.label_places.len()), Ok(()));
    assert!(count >= 3);
    for index in 0..count {
        assert!(verdict(|allocation| _ = allocation.label_places.remove(index)).is_err(), "place {index}");
    }
}
