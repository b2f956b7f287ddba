use sidewinder_metainterp::residual;

#[residual]
fn takes_frame(frame: sidewinder_metainterp::Frame) -> usize {
    frame.len()
}

#[residual(pure)]
fn pure_with_cx(cx: Cx) {
    cx.collect();
}

fn main() {}
