use sidewinder_metainterp::{Data, traced};

#[traced]
fn unmarked_loop(mut n: i64) -> i64 {
    while n > 1 {
        n /= 2;
    }
    n
}

#[traced]
fn array(n: usize) -> i64 {
    [1, 2][n]
}

#[traced]
fn binding_alternatives(pair: (Option<i64>, Option<i64>), n: i64) -> i64 {
    match pair {
        (Some(n), _) | (_, Some(n)) => n,
        _ => n,
    }
}

#[derive(Clone, Copy, PartialEq, Data)]
struct Point(i64, i64);

const ORIGIN: Point = Point(0, 0);

#[traced]
fn struct_constant(point: Point) -> bool {
    matches!(point, ORIGIN)
}

fn main() {}
