fn without_attribute(cx: Cx) {
    cx.collect();
}

fn main() {}
