use sidewinder_metainterp::{Data, traced};

#[derive(Clone, Copy, Data)]
struct Meters(i64);

impl Meters {
    fn length(self) -> i64 {
        self.0
    }
}

#[traced]
fn calls_untraced(distance: Meters) -> i64 {
    distance.length()
}

fn main() {}
