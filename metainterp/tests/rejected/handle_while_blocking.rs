use sidewinder_gc::{Array, collects};

#[collects]
fn outside_the_heap(cx: Cx, array: Array) -> usize {
    cx.blocking(move || array.len())
}

fn main() {}
