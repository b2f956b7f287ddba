use sidewinder_gc::{Array, Native};

fn main() {
    Native::new(vec![Array::new(1)]);
}
