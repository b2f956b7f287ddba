use sidewinder_gc::{Array, Config, Heap};

fn main() {
    Heap::new(Config::default()).unwrap().enter(|cx, ()| (Array::new(1), cx.collect()).0.len(), ());
}
