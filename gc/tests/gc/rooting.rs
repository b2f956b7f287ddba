//! `#[collects]` on each form of control flow. These run under stress, so a handle that was not updated reads poison.

use crate::{TINY_NURSERY, heap};
use sidewinder_gc::{Array, Native, Root, Value, collects, entry, object};
use std::sync::Arc;

#[object]
struct Number {
    get: i64,
}

fn young(n: i64) -> Number {
    Number::new(n)
}

/// Moves everything else first.
#[collects]
fn later(cx: Cx, n: i64) -> Number {
    cx.collect();
    young(n)
}

fn digits(numbers: impl IntoIterator<Item = Number>) -> i64 {
    numbers.into_iter().fold(0, |total, number| total * 10 + number.get())
}

#[collects]
fn join(cx: Cx, a: Number, b: Number, c: Number) -> i64 {
    cx.collect();
    digits([a, b, c])
}

/// Each function becomes a test that it returns what is given.
macro_rules! cases {
    ($($expected:literal <= fn $name:ident($cx:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[collects]
            fn case($cx: Cx, (): ()) -> i64 $body
            assert_eq!(heap(TINY_NURSERY, true).enter(entry!(case), ()), $expected);
        }
    )*};
}

cases! {
    123 <= fn arguments(cx) {
        join(cx, young(1), later(cx, 2), later(cx, 3))
    }

    1234 <= fn tuples_arrays_and_structs(cx) {
        let (a, [b, c], d) = (young(1), [young(2), later(cx, 3)], Stack { top: young(4), rest: make_rest(cx), pops: 0 });
        digits([a, b, c, d.top])
    }

    12 <= fn a_temporary_receiver(cx) {
        young(1).followed_by(cx, later(cx, 2))
    }

    12 <= fn operators_and_indices(cx) {
        let (numbers, mut total) = (vec![young(0), young(1)], 0);
        total += numbers[later(cx, 1).get() as usize].get() * 10;
        total + later(cx, 1).get() + numbers[1].get()
    }

    12 <= fn assignment_to_a_place(cx) {
        let mut numbers = [young(0), young(0)];
        numbers[later(cx, 0).get() as usize] = young(1);
        numbers[1] = later(cx, 2);
        digits(numbers)
    }

    7 <= fn a_store_into_an_object_that_moves(cx) {
        let array = Array::new(1);
        array.set(0, later(cx, 7).value());
        cx.collect();
        Number::of(array.get(0)).unwrap().get()
    }

    12 <= fn short_circuits(cx) {
        let (a, b) = (young(1), young(2));
        let holds = later(cx, 0).get() == 1 || a.get() == 1 && later(cx, 2).get() == b.get();
        if holds { digits([a, b]) } else { 0 }
    }

    12 <= fn branches_and_let_chains(cx) {
        let (a, b) = (young(1), young(2));
        if later(cx, 0).get() == 1 {
            0
        } else if let Some(first) = Some(a) && later(cx, 1).get() == first.get() {
            digits([first, b])
        } else {
            -1
        }
    }

    333 <= fn what_only_the_next_iteration_reads(cx) {
        let (step, mut total) = (young(3), 0);
        while total < 100 {
            total = total * 10 + step.get();
            cx.collect();
        }
        total
    }

    12 <= fn labeled_break_and_continue(cx) {
        let (again, after, mut total) = (young(1), young(2), 0);
        'outer: loop {
            total += again.get();
            loop {
                cx.collect();
                match total {
                    1 => total = 9,
                    9 => continue 'outer,
                    _ => break 'outer,
                }
            }
        }
        total + after.get()
    }

    12 <= fn a_labeled_block_with_a_value(cx) {
        let (early, after) = (young(1), young(2));
        let chosen = 'choice: {
            if later(cx, 1).get() == 1 {
                break 'choice early;
            }
            return 0;
        };
        cx.collect();
        digits([chosen, after])
    }

    123456 <= fn for_loops(cx) {
        let (mut seen, listed) = (Vec::new(), vec![young(1), young(2)]);
        for number in listed {
            cx.collect();
            seen.push(number);
        }
        for (a, b) in [(young(3), young(4))] {
            cx.collect();
            seen.extend([a, b]);
        }
        for n in 5..later(cx, 7).get() {
            seen.push(later(cx, n));
        }
        digits(seen)
    }

    21 <= fn while_let(cx) {
        let (mut pending, mut total) = (vec![young(1), young(2)], 0);
        while let Some(number) = pending.pop() {
            cx.collect();
            total = total * 10 + number.get();
        }
        total
    }

    12 <= fn match_arms_guards_and_or_patterns(cx) {
        let bound = young(2);
        match if later(cx, 0).get() == 0 { Err(young(1)) } else { Ok(young(9)) } {
            Ok(number) | Err(number) if number.get() < bound.get() => {
                cx.collect();
                digits([number, bound])
            }
            _ => 0,
        }
    }

    12 <= fn let_else(cx) {
        let (fallback, kept) = (young(2), Some(young(1)));
        let Some(first) = kept else { return 0 };
        let 5 = later(cx, 4).get() else {
            cx.collect();
            return digits([first, fallback]);
        };
        0
    }

    12 <= fn deferred_initialization_and_shadowing(cx) {
        let (first, second);
        cx.collect();
        first = young(1);
        second = young(1);
        let second = young(second.get() + 1);
        cx.collect();
        digits([first, second])
    }

    12 <= fn the_question_mark(cx) {
        #[collects]
        fn attempt(cx: Cx, good: Result<Number, Number>, bad: Result<Number, Number>) -> Result<i64, Number> {
            Ok(join(cx, good?, later(cx, 0), bad?))
        }
        let kept = young(1);
        digits([kept, attempt(cx, Ok(young(5)), Err(young(2))).unwrap_err()])
    }

    123 <= fn uses_in_macros_and_closures(cx) {
        let (listed, formatted, captured) = (young(1), Value::from_f64(2e100), young(3));
        cx.collect();
        let text = format!("{formatted:?}");
        let mut all = vec![listed, young(text[..1].parse().unwrap())];
        all.extend(std::iter::once_with(|| captured));
        digits(all)
    }

    4123 <= fn a_lent_vector(cx) {
        /// It has finished with `numbers` before its last collection, but its caller has not.
        #[collects]
        fn append(cx: Cx, numbers: &mut Vec<Number>, n: i64) {
            numbers.push(later(cx, n));
            cx.collect();
        }
        let mut numbers = vec![young(4), young(1)];
        append(cx, &mut numbers, 2);
        append(cx, &mut numbers, 3);
        digits(numbers)
    }

    2132 <= fn derived_roots_and_methods(cx) {
        let mut stack = Stack { top: young(1), rest: Rest::Empty, pops: 0 };
        stack.push(cx, young(2));
        let first = stack.pop(cx);
        let second = stack.pop(cx);
        stack.push(cx, young(3));
        digits([first, second]) * 100 + stack.into_number(cx)
    }

    2211 <= fn a_field_is_read_before_a_later_operand_changes_it(cx) {
        let mut stack = Stack { top: young(2), rest: Rest::One(young(1)), pops: 0 };
        let joined = join(cx, stack.top, stack.pop(cx), stack.top);
        joined * 10 + (stack.pops * stack.pop(cx).get())
    }

    123 <= fn a_local_is_read_before_a_later_operand_changes_it(cx) {
        let mut first = young(1);
        let joined = join(cx, first, std::mem::replace(&mut first, young(2)), first);
        assert_eq!(joined, 112);
        let (mut n, mut m) = (1, 2);
        let all = [n, m, { n += 2; std::mem::swap(&mut n, &mut m); later(cx, m).get() }];
        digits(all.map(young))
    }

    12 <= fn generics_and_traits(cx) {
        #[collects]
        fn keep<T: Root>(cx: Cx, kept: T) -> T {
            cx.collect();
            kept
        }
        let (a, b) = keep(cx, (young(1), Box::new(Some(young(1)))));
        a.get() * 10 + b.unwrap().doubled(cx)
    }

    5050 <= fn recursion(cx) {
        #[collects]
        fn sum(cx: Cx, n: Number) -> i64 {
            if n.get() == 0 { 0 } else { sum(cx, young(n.get() - 1)) + n.get() }
        }
        sum(cx, young(100))
    }

    21 <= fn a_local_is_no_root_after_its_last_use(cx) {
        let payload = Arc::new(());
        let native = Native::new(payload.clone());
        cx.collect();
        let before = Arc::strong_count(native.get());
        cx.collect();
        (before * 10 + Arc::strong_count(&payload)) as i64
    }
}

#[derive(Root)]
struct Stack {
    top: Number,
    rest: Rest,
    pops: i64,
}

#[derive(Root)]
enum Rest {
    Empty,
    One(Number),
}

#[collects]
fn make_rest(cx: Cx) -> Rest {
    Rest::One(later(cx, 0))
}

#[collects]
impl Stack {
    fn push(&mut self, cx: Cx, number: Number) {
        cx.collect();
        self.rest = Rest::One(std::mem::replace(&mut self.top, number));
        cx.collect();
    }

    fn pop(&mut self, cx: Cx) -> Number {
        let popped = self.top;
        self.pops += later(cx, 1).get();
        self.top = match std::mem::replace(&mut self.rest, Rest::Empty) {
            Rest::One(number) => number,
            Rest::Empty => later(cx, 0),
        };
        popped
    }

    fn into_number(self, cx: Cx) -> i64 {
        cx.collect();
        self.top.get() * 10 + self.pops
    }
}

#[collects]
impl Number {
    fn followed_by(self, cx: Cx, other: Number) -> i64 {
        join(cx, young(0), self, other)
    }
}

#[collects]
trait Numeric: Root + Sized {
    fn number(self, cx: Cx) -> i64;

    fn doubled(self, cx: Cx) -> i64 {
        later(cx, 2).get() * self.number(cx)
    }
}

#[collects]
impl Numeric for Number {
    fn number(self, cx: Cx) -> i64 {
        later(cx, 0).get() + self.get()
    }
}
