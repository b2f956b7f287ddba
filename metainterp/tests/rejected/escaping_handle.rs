use sidewinder_gc::{Config, Heap, Value, collects, entry};

#[collects]
fn make(cx: Cx, number: f64) -> Value {
    Value::from_f64(number)
}

fn send(value: Value) {
    std::thread::spawn(move || value.float());
}

fn main() {
    Heap::new(Config::default()).unwrap().enter(entry!(make), 1e200);
}
