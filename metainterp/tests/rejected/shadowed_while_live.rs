use sidewinder_gc::collects;

#[collects]
fn shadowed(cx: Cx, value: sidewinder_gc::Value) -> sidewinder_gc::Value {
    if let Some(value) = value.int() {
        cx.collect();
        println!("{value}");
    }
    value
}

fn main() {}
