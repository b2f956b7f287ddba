use sidewinder_gc::collects;

#[collects]
fn copied(cx: Cx) {
    let other = cx;
    other.collect();
}

#[collects]
fn renamed(other: Cx) {
    other.collect();
}

#[collects]
fn in_closure(cx: Cx) {
    (0..2).for_each(|_| cx.collect());
}

#[collects]
fn in_macro(cx: Cx) {
    println!("{:?}", cx.collect());
}

fn main() {}
