use sidewinder_gc::{Value, collects};

#[collects]
fn clear(cx: Cx, place: &mut Value) {
    *place = Value::NULL;
}

fn main() {}
