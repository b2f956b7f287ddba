use sidewinder_metainterp::residual;

#[residual]
fn takes_dyn(action: &'static dyn Fn()) {
    action();
}

#[residual]
fn gives_string() -> String {
    String::new()
}

fn main() {}
