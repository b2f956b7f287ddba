use sidewinder_gc::{Array, Config, Heap, collects};

#[collects]
fn collect(cx: Cx) {
    cx.collect();
}

fn main() {
    let unrooted = |cx, ()| (Array::new(1), collect(cx)).0.len();
    Heap::new(Config::default()).unwrap().enter(unrooted, ());
}
