use sidewinder_gc::Value;
use sidewinder_metainterp::{Data, FrameObject, Inline, residual};

#[residual(writes(), pure)]
fn two_claims() {}

#[residual(conditional)]
fn no_condition(_count: i64) {}

#[derive(Clone, Copy, Data, Inline)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    value: Value,
}

fn main() {
    FrameObject::new(Value::NULL, 0, Value::NULL, None);
}
