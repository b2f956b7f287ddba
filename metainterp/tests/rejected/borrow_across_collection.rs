use sidewinder_gc::{Array, Native, Value, collects, object};

#[object]
struct Bytes {
    #[immutable]
    bytes: [u8],
}

#[collects]
fn immutable_items(cx: Cx, text: Bytes) -> u8 {
    let bytes = text.bytes();
    cx.collect();
    bytes[0]
}

#[collects]
fn mutable_items(cx: Cx, array: Array) -> Value {
    let items = array.items();
    cx.collect();
    items.get(0)
}

#[collects]
fn payload(cx: Cx, native: Native<String>) -> usize {
    let text = native.get();
    cx.collect();
    text.len()
}

#[collects]
fn iterator(cx: Cx, text: Bytes) {
    for _ in text.bytes() {
        cx.collect();
    }
}

#[collects]
fn parameter(cx: Cx, bytes: &[u8]) -> u8 {
    bytes[0]
}

fn main() {}
