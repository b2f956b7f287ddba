use sidewinder_metainterp::{Data, traced};

#[derive(Clone, Copy, Data)]
struct Point {
    x: i64,
    y: i64,
}

#[traced]
fn closure(n: i64) -> i64 {
    let double = |x| x * 2;
    double(n)
}

#[traced]
fn iterator(mut n: i64) -> i64 {
    #[unroll]
    for step in (0..3).rev() {
        n += step;
    }
    n
}

#[traced]
fn format_macro(n: i64) {
    println!("{n}");
}

#[traced]
fn array(n: i64) {
    let _ = [n, n];
}

#[traced]
fn reference(n: i64) {
    let _ = &n;
}

#[traced]
fn range(n: i64) -> bool {
    (0..9).contains(n)
}

#[traced]
fn range_pattern(n: i64) -> bool {
    matches!(n, 0..9)
}

#[traced]
fn leading_rest(triple: (i64, i64, i64)) -> i64 {
    let (.., last) = triple;
    last
}

#[traced]
fn field_assignment(mut point: Point) -> Point {
    point.x = 0;
    point
}

#[traced]
fn struct_update(point: Point) -> Point {
    Point { x: 0, ..point }
}

#[traced]
fn late_value() -> i64 {
    let n;
    n = 1;
    n
}

#[traced]
fn inner_item() {
    fn helper() {}
}

#[traced]
fn qualified_callee() -> i64 {
    <i64 as Default>::default()
}

#[traced]
fn method_of_cx(cx: Cx) {
    cx.collect();
}

#[traced]
fn parameter_pattern((a, b): (i64, i64)) -> i64 {
    a + b
}

#[traced]
trait Measure {
    fn measure() -> i64 {
        0
    }
}

#[derive(Clone, Copy, Data)]
struct Generic<T>(T);

#[derive(Clone, Copy, Data)]
enum Numbered {
    One = 1,
}

fn main() {}
