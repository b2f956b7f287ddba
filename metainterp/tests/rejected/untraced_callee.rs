use sidewinder_metainterp::traced;

fn untraced(n: i64) -> i64 {
    n
}

#[traced]
fn calls_untraced(n: i64) -> i64 {
    untraced(n)
}

fn main() {}
