use sidewinder_metainterp::object;

#[object(old)]
struct Class {
    #[immutable]
    size: u32,
    #[quasi_immutable]
    version: u32,
}

fn immutable(class: Class) {
    class.set_size(1);
}

fn without_invalidating(class: Class) {
    class.set_version(1);
}

fn main() {}
