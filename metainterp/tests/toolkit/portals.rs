//! A second portal in the same program: a machine that follows a cycle of steps, and calls back into the guest.

use crate::builtins::required;
use crate::harness::{check_with, logged, run};
use crate::interpreter::{Outcome, TOO_DEEP, call};
use sidewinder_gc::Value;
use sidewinder_metainterp::{
    Args, Counters, Frame, Mode, Program, can_call, function, object, promote, residual, traced,
};

/// Each step is an amount to add, or zero to pass the total through the guest's function.
#[object(old)]
struct Cycle {
    #[immutable]
    heat: Counters,
    #[immutable]
    steps: [i64],
}

impl Program for Cycle {
    fn counters(self) -> Counters {
        self.heat()
    }
}

const TOTAL: usize = 0;
const TURNS_LEFT: usize = 1;
const FUNCTION: usize = 2;

#[traced(portal)]
fn go_round(cx: Cx, frame: Frame, cycle: Cycle, mut pc: usize) -> Outcome {
    loop {
        merge_point!();
        if pc < cycle.len() {
            let total = match cycle.get(pc) {
                0 => call(cx, frame.get(FUNCTION), frame.args(TOTAL, 1))?,
                amount => Value::from_small_i64(required(frame.get(TOTAL).int())? + amount),
            };
            frame.set(TOTAL, total);
            pc += 1;
        } else {
            let left = required(frame.get(TURNS_LEFT).int())? - 1;
            if left <= 0 {
                return Ok(frame.get(TOTAL));
            }
            frame.set(TURNS_LEFT, Value::from_small_i64(left));
            pc = 0;
            back_edge!();
        }
    }
}

#[residual(writes())]
fn cycle(arguments: Args) -> Outcome {
    let steps: Vec<_> = arguments.iter().filter_map(Value::int).collect();
    Ok(Cycle::new(Counters::for_instructions(steps.len() + 1), &steps).value())
}

/// `(follow cycle total turns function)`.
#[traced]
fn follow(cx: Cx, arguments: Args) -> Outcome {
    let cycle = promote(required(Cycle::of(arguments.get(0)))?);
    if !can_call() {
        return Err(TOO_DEEP);
    }
    let frame = Frame::push(3);
    #[unroll]
    for slot in 0..3 {
        frame.set(slot, arguments.get(slot + 1));
    }
    go_round(cx, frame, cycle, 0)
}

#[test]
fn two_portals_call_and_inline_each_other() {
    let source = "(def nudge (n) (if (% n 5) n (follow $inner n 1 0)))
        (def main () (set $inner (cycle 1 1)) (set outer (cycle 3 0 4)) (set sum 0)
            (for i 700 (set sum (+ sum (follow outer i (+ 1 (% i 4)) nudge))))
            (tuple sum (follow outer 0 2000 nudge)))";
    let run = |mut total: i64, turns: i64| {
        (0..turns).for_each(|_| total += if (total + 3) % 5 == 0 { 9 } else { 7 });
        total
    };
    let expected = format!("(tuple {} {})", (0..700).map(|i| run(i, 1 + i % 4)).sum::<i64>(), run(0, 2000));
    let extras = [("cycle", function!(cycle(a) without cx)), ("follow", function!(follow(a)))];
    check_with(source, &extras, &expected, |jit| jit.loops >= 2 && jit.bridges > 0 && jit.aborts == 0);
}

/// Two cycles that count in the same place.
#[residual(writes())]
fn look_alike(arguments: Args) -> Outcome {
    Ok(Cycle::new(required(Cycle::of(arguments.get(0)))?.heat(), &[2]).value())
}

#[test]
#[should_panic(expected = "belongs to another program or portal")]
fn a_program_cannot_enter_the_trace_of_another() {
    let source = "(def main () (set ones (cycle 1)) (tuple (follow ones 0 999 0) (follow (look-alike ones) 0 999 0)))";
    let mut extras = vec![("cycle", function!(cycle(a) without cx)), ("follow", function!(follow(a)))];
    extras.push(("look-alike", function!(look_alike(a) without cx)));
    run(source, &extras, (Mode::On, false));
}

#[traced(portal)]
fn give_up(cx: Cx, frame: Frame, _cycle: Cycle, _pc: usize) -> Result<Value, Cycle> {
    loop {
        merge_point!();
        if frame.len() > 0 {
            return Ok(frame.get(TOTAL));
        }
    }
}

#[residual]
fn elsewhere(cx: Cx, arguments: Args) -> Outcome {
    give_up(cx, Frame::push(3), required(Cycle::of(arguments.get(0)))?, 0).map_err(Cycle::value)
}

/// That portal would take the other's error for a `Cycle`.
#[test]
#[should_panic(expected = "belongs to another program or portal")]
fn a_portal_cannot_enter_the_trace_of_another() {
    let source = "(def main () (set ones (cycle 1)) (for i 999 (apply follow ones 0 1 0)) (elsewhere ones))";
    let mut extras = vec![("cycle", function!(cycle(a) without cx)), ("follow", function!(follow(a)))];
    extras.push(("elsewhere", function!(elsewhere(a))));
    run(source, &extras, (Mode::On, false));
}

/// It goes to and fro between two pcs, until there are few turns left. Then it stays at the first.
#[traced(portal)]
fn hop(cx: Cx, frame: Frame, cycle: Cycle, mut pc: usize) -> Outcome {
    loop {
        merge_point!();
        let left = required(frame.get(TURNS_LEFT).int())? - 1;
        if left == 0 {
            return Ok(frame.get(TURNS_LEFT));
        }
        frame.set(TURNS_LEFT, Value::from_small_i64(left));
        pc = (left >> 10) as usize & (1 - pc);
        back_edge!();
    }
}

#[residual]
fn hopping(cx: Cx, arguments: Args) -> Outcome {
    let frame = Frame::push(3);
    frame.set(TURNS_LEFT, Value::from_i32(2000));
    hop(cx, frame, required(Cycle::of(arguments.get(0)))?, 1)
}

#[test]
fn a_bridge_from_a_computed_back_edge_polls() {
    let extras = [("cycle", function!(cycle(a) without cx)), ("hopping", function!(hopping(a)))];
    let log = logged("(def main () (hopping (cycle 1)))", &extras);
    let bridge = log.split("# trace").find(|trace| trace.lines().next().unwrap().contains("bridge"));
    assert!(bridge.expect(&log).contains("poll_wanted"), "{log}");
}
