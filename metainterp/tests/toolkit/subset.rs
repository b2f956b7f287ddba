//! Every construct that `#[traced]` accepts, apart from the operators, and the page that lists them.

use crate::harness::{configurations, run};
use crate::interpreter::Outcome;
use crate::probe::{mix, probes};
use sidewinder_gc::{Root, Value};
use sidewinder_metainterp::{
    Args, Data, Frame, Function, Static, function, is_constant, object, promote, residual, traced, tracing,
};
use std::path::Path;
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Data)]
struct Point {
    y: i64,
    x: i64,
}

#[derive(Clone, Copy, Data, Root)]
struct Weighted(Value, f64);

#[derive(Clone, Copy, PartialEq, Data)]
enum Turn {
    Left,
    Straight,
    Right,
}

#[derive(Clone, Copy, PartialEq, Data)]
enum Figure {
    Empty,
    Dot(i8),
    Arrow(Turn, u16),
    Box { width: i32, filled: bool, height: u8 },
}

#[traced]
fn figure(a: i64, b: i64) -> Figure {
    match a & 7 {
        0 => Figure::Empty,
        1 | 2 => Figure::Dot(b as i8),
        3 => Figure::Arrow(Turn::Left, b as u16),
        4 => Figure::Arrow(if b < 0 { Turn::Right } else { Turn::Straight }, 7),
        _ => Figure::Box { height: b as u8, width: b as i32, filled: b > 3 },
    }
}

#[residual(pure)]
fn round_trip(figure: Figure, point: Option<Point>) -> (Option<Point>, Figure) {
    (point, figure)
}

#[traced]
fn enums(a: i64, b: i64) -> i64 {
    let (point, figure) = round_trip(figure(a, b), if a < b { Some(Point { x: a, y: b }) } else { None });
    let by_table = match figure {
        Figure::Empty => 1,
        Figure::Dot(size) => size as i64,
        Figure::Arrow(turn, length) => turn as i64 + length as i64,
        Figure::Box { width, height, .. } => width as i64 - height as i64,
    };
    let by_tests = match figure {
        Figure::Dot(-1 | 3) | Figure::Empty => 1,
        Figure::Dot(size) if size > 4 => 2,
        Figure::Arrow(Turn::Left | Turn::Right, _) => 3,
        Figure::Box { filled: true, width, .. } if let Some(Point { x, .. }) = point => x ^ width as i64,
        _ => 5,
    };
    mix(mix(by_table, by_tests), matches!(figure, Figure::Arrow(_, 7) | Figure::Box { height: 255, .. }) as i64)
}

#[traced]
fn halve(n: i64) -> Option<i64> {
    if n % 2 == 0 { Some(n / 2) } else { None }
}

#[traced]
fn quarter(n: i64) -> Option<i64> {
    halve(halve(n)?)
}

#[traced]
fn byte(n: i64) -> Result<u8, (bool, i64)> {
    if n >> 8 != 0 {
        return Err((n < 0, n));
    }
    Ok(n as u8)
}

#[traced]
fn byte_sum(a: i64, b: i64) -> Result<i64, (bool, i64)> {
    Ok(byte(a)? as i64 + byte(b)? as i64)
}

#[traced]
fn options_and_results(a: i64, b: i64) -> i64 {
    let total = match byte_sum(a, b) {
        Ok(sum) => sum,
        Err((true, _)) => -1,
        Err((false, n)) => n,
    };
    #[catch]
    let caught: Result<u8, (bool, i64)> = byte(a)? ^ byte(b)?;
    let mut sum = mix(mix(total, caught.is_ok() as i64), mix(caught.is_err() as i64, caught.ok().unwrap_or(9) as i64));
    sum = mix(mix(sum, quarter(a).is_none() as i64), (quarter(a) == halve(b)) as i64);
    if let Some(half) = halve(a)
        && half > 1
        && let None = halve(b)
        && let Ok(small) = byte(half)
    {
        return mix(sum, small as i64);
    }
    let Some(rest) = quarter(b) else { return sum };
    mix(sum, rest)
}

#[traced]
fn tuples_and_structs(a: i64, b: i64) -> i64 {
    const SCALE: i64 = 3;
    let mut pair = (a, (b, ()));
    let before = pair;
    pair = (pair.1.0, (pair.0, ()));
    let mut point = Point { x: pair.0, y: before.0 };
    point = Point { y: point.x, x: point.y.wrapping_mul(SCALE) };
    let Point { x, y: mut height } = point;
    height ^= const { 1 << 4 };
    let Weighted(tagged, weight) = Weighted(Value::from_i32(a as i32), b as f64);
    let (single,): (i64,) = (tagged.int().unwrap_or(0),);
    let (_, first, ..) = (a, weight as i64, b, x);
    mix(mix(mix(x, height), mix(point.y, pair.1.0)), mix(single, first))
}

#[traced]
fn control_flow(a: i64, b: i64) -> i64 {
    let mut sum = 'found: {
        if a == b {
            break 'found 1;
        }
        if a > b { 2 } else { 3 }
    };
    #[unroll]
    'rows: for row in 0..(a & 3) as u8 {
        let mut column = 0;
        #[unroll]
        while column < 3 {
            column += 1;
            if column == b {
                continue 'rows;
            } else if column + 3 == b {
                break 'rows;
            } else if column == a {
                continue;
            }
            sum = mix(sum, row as i64 * 8 + column);
        }
    }
    let mut rest = b & 12;
    #[unroll]
    while let Some(half) = halve(rest)
        && half != 0
    {
        rest = half;
    }
    let mut steps = a & 1;
    #[unroll]
    loop {
        steps += 2;
        if steps > rest {
            break mix(sum, steps);
        }
    }
}

#[traced]
trait Measure: Data {
    fn measure(self, scale: i64) -> i64;
    fn unit() -> Self;
}

#[traced]
impl Measure for Point {
    fn measure(self, scale: i64) -> i64 {
        mix(self.x, self.y ^ scale)
    }

    fn unit() -> Point {
        Self { x: 1, y: 0 }
    }
}

#[traced]
impl Measure for Turn {
    #[residual(pure)]
    fn measure(self, scale: i64) -> i64 {
        scale.rotate_left(self as u32)
    }

    fn unit() -> Turn {
        Turn::Right
    }
}

#[traced]
impl Point {
    fn diagonal(n: i64) -> Point {
        Point { x: n, y: n }
    }

    #[inline(always)]
    fn shifted(self, mut by: i64) -> Point {
        by &= 255;
        Point { x: self.x ^ by, y: self.y }
    }
}

#[traced]
fn measure_both<M: Measure>(thing: M, scale: i64) -> i64 {
    mix(thing.measure(scale), M::unit().measure(scale))
}

#[traced]
fn methods_and_generics(a: i64, b: i64) -> i64 {
    let turn = if a < 0 { Turn::Left } else { Turn::Straight };
    mix(mix(measure_both(Point::diagonal(a).shifted(b), b), measure_both::<Turn>(turn, b)), b)
}

static PRIMES: [i64; 4] = [2, 3, 5, 7];
const TABLE: Static<[i64; 4]> = Static::new(&PRIMES);

#[residual(pure)]
fn look_up(table: Static<[i64; 4]>, name: &'static str, index: i64) -> i64 {
    table[index as usize] + name.len() as i64
}

#[traced]
fn hints(a: i64, b: i64) -> i64 {
    let (index, sign) = promote((a & 3, if b < 0 { -1.0 } else { 1.0 }));
    let mut sum = if is_constant(index) { look_up(TABLE, "", index) } else { look_up(TABLE, "abc", index) - 3 };
    if !tracing() {
        sum += [b, 0].iter().filter(|&&n| n == 5).count() as i64;
    } else {
        sum += (b == 5) as i64;
    }
    mix(sum, sign as i64)
}

#[object]
struct Tally {
    small: i8,
    wide: u32,
    ratio: f64,
    done: bool,
    turn: Turn,
    next: Option<Tally>,
    counts: [i16],
}

#[residual]
fn scramble(cx: Cx, tally: Tally) -> Tally {
    tally.set_small(!tally.small());
    tally
}

#[traced]
fn narrow_fields(cx: Cx, a: i64, b: i64) -> i64 {
    let tally = Tally::new(a as i8, b as u32, a as f64, a < b, Turn::Right, None, 3);
    let outer = Tally::new(0, 0, 0.5, false, Turn::Left, Some(tally), (b & 1) as usize);
    tally.set(1, b as i16);
    let weighted = Weighted(outer.value(), 2.0);
    let seen = if b & 2 == 0 { tally } else { scramble(cx, tally) };
    seen.set((a & 1) as usize, -5);
    let Some(inner) = outer.next() else { panic!("it was just set") };
    let mut sum = mix(mix(inner.small() as i64, inner.wide() as i64), mix(inner.ratio() as i64, inner.done() as i64));
    sum = mix(mix(sum, inner.turn() as i64), mix(inner.get(1) as i64, outer.len() as i64));
    mix(mix(sum, inner.next().is_none() as i64), (weighted.0 == outer.value()) as i64)
}

const TWO: Option<i64> = Some(2);

#[traced]
fn constant_patterns(a: i64, b: i64) -> i64 {
    let of_float = match f64::from_bits(a as u64) {
        0.0 => 1,
        1.0 => 2,
        f64::INFINITY => 3,
        _ => 4,
    };
    let of_int = match b {
        i64::MIN => 1,
        -1 => 2,
        3 | 4 => 3,
        _ => 4,
    };
    mix(mix(of_float, of_int), matches!(halve(a), TWO) as i64)
}

#[traced]
fn values(a: i64, b: i64) -> i64 {
    let value = match a & 3 {
        0 => Value::NULL,
        1 => Value::from_small_i64(b >> 1),
        2 => Value::from_f64(b as f64 * 1e200),
        _ => Tally::new(0, 0, 0.0, false, Turn::Left, None, 0).value(),
    };
    let kinds = value.is_null() as i64 + 2 * value.is_float() as i64 + 4 * Tally::of(value).is_some() as i64;
    let is_other_object = !value.is_float() && value.object().is_some();
    let contents = mix(value.int().unwrap_or(7), value.float().unwrap_or(0.5).to_bits() as i64);
    let is_same = value.is(Value::from_f64(b as f64 * 1e200));
    mix(mix(mix(kinds, contents), is_other_object as i64), mix(is_same as i64, Value::from_i64(b).is_some() as i64))
}

#[residual(writes())]
fn total(arguments: Args) -> i64 {
    arguments.iter().filter_map(Value::int).sum()
}

#[traced]
fn frames(a: i64, b: i64) -> i64 {
    let frame = Frame::push(4);
    frame.set(1, Value::from_i32(a as i32));
    frame.set(2 + (b & 1) as usize, Value::from_i32(b as i32));
    let arguments = frame.args(1, frame.len() - 1);
    let tail = arguments.slice(1, 2 * (a & 1) as usize);
    let read = mix(frame.get(2).int().unwrap_or(9), arguments.get(0).int().unwrap_or(9));
    let sum = mix(mix(read, total(arguments)), mix(tail.len() as i64, tail.is_empty() as i64));
    frame.pop();
    sum
}

const HALVE: Function<(i64,), Option<i64>> = function!(halve(n) without cx);
const QUARTER: Function<(i64,), Option<i64>> = function!(quarter(n) without cx);

#[traced]
fn pointers(cx: Cx, a: i64, b: i64) -> i64 {
    let divide = if b & 1 == 0 { HALVE } else { QUARTER };
    divide.call(cx, (a,)).unwrap_or(b)
}

#[traced]
fn word_sized(a: i64, b: i64) -> i64 {
    let (signed, unsigned) = ((a as isize).wrapping_mul(b as isize), (a as u64).wrapping_sub(b as u64));
    mix(mix((signed >> 3) as i64, (unsigned / 3) as i64), (signed < 0) as i64 + 2 * (unsigned < b as u64) as i64)
}

probes! {
    values_are_made_and_tested: function!(values(a, b) without cx);
    frames_and_arguments: function!(frames(a, b) without cx);
    function_pointers_are_called: function!(pointers(a, b));
    isize_and_u64: function!(word_sized(a, b) without cx);
    enums_are_built_and_matched: function!(enums(a, b) without cx);
    options_and_results_propagate: function!(options_and_results(a, b) without cx);
    tuples_and_structs_are_copied: function!(tuples_and_structs(a, b) without cx);
    loops_and_labels: function!(control_flow(a, b) without cx);
    methods_generics_and_traits: function!(methods_and_generics(a, b) without cx);
    hints_change_no_result: function!(hints(a, b) without cx);
    fields_of_every_width: function!(narrow_fields(a, b));
    constant_patterns_compare_whole_values: function!(constant_patterns(a, b) without cx);
}

#[traced]
fn panic_at_limit(arguments: Args) -> Outcome {
    match arguments.get(0).int() {
        Some(500) => panic!("the limit was reached"),
        Some(_) => Ok(Value::NULL),
        None => unreachable!("it is given an int"),
    }
}

#[test]
fn a_panic_unwinds_with_its_message() {
    for configuration in configurations() {
        let extras = [("check", function!(panic_at_limit(arguments) without cx))];
        let attempt = std::panic::catch_unwind(|| run("(def main () (for n 501 (check n)))", &extras, configuration));
        let panic = attempt.expect_err("it panics");
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        assert!(message.is_some_and(|text| text.contains("the limit was reached")), "{configuration:?}: {message:?}");
    }
}

#[test]
fn each_entry_of_the_reference_page_names_tests_that_exist() {
    let listing = Command::new(std::env::current_exe().unwrap()).arg("--list").output().unwrap().stdout;
    let (listing, folder) = (String::from_utf8(listing).unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"));
    let exists =
        |name| listing.lines().any(|line| line.strip_suffix(": test") == Some(name)) || folder.join(name).is_file();
    let paragraphs = include_str!("../../../docs/subset.md").split("\n\n");
    let tables = paragraphs.filter(|text| text.lines().next().is_some_and(|head| head.ends_with("| test |")));
    let entries: Vec<_> = tables.flat_map(|table| table.lines().skip(2)).collect();
    assert!(!entries.is_empty(), "the page has no table of tests");
    for entry in entries {
        for name in entry.rsplit('|').nth(1).unwrap().split(',') {
            assert!(exists(name.trim_matches([' ', '`'])), "there is no test {name}, for {entry}");
        }
    }
}
