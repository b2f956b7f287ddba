use sidewinder_gc::{Array, Value};

fn exclusive(array: &mut Array) -> &mut [Value] {
    array.items()
}

fn shared(array: &Array) -> &[Value] {
    array.items()
}

fn without_barrier(array: Array, value: Value) {
    array.items().cells()[0].set(value);
}

fn main() {}
