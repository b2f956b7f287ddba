use sidewinder_gc::{Value, collects};

struct Holder(Value);

#[collects]
fn keep(cx: Cx, value: Value) -> Value {
    let holder = Holder(value);
    cx.collect();
    holder.0
}

fn main() {}
