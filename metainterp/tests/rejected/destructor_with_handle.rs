use sidewinder_gc::{Array, Root};

#[derive(Root)]
struct Owner {
    array: Array,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.array.len();
    }
}

fn main() {}
