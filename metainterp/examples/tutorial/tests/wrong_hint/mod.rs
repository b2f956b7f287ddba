//! Coil with one false claim, to show that the modes find it.

#[path = "../../../coil/interpreter.rs"]
mod interpreter;

mod code {
    pub use crate::step4::code::{Closure, Code, code_of, fetch, load, set_global};
    use sidewinder_gc::Value;
    use sidewinder_metainterp::residual;

    #[residual(pure)] // False: a global can be set.
    pub fn get_global(code: Code, index: usize) -> Value {
        crate::step4::code::get_global(code, index)
    }
}

use super::harness::run;
use sidewinder_gc::entry;
use sidewinder_metainterp::Mode;

#[test]
fn the_modes_find_a_false_claim() {
    let result = |mode, turns| {
        let source = format!("(define n 0) (let (i 0) (while (< i {turns}) (set n (+ n 1)) (set i (+ i 1)))) n");
        run(entry!(interpreter::run), &source, mode, false).0
    };
    assert_eq!(result(Mode::Off, 10), "10");
    assert_eq!(result(Mode::On, 10), "10"); // Too short to be compiled.
    assert_ne!(result(Mode::Stress, 10), "10");
    assert_ne!(result(Mode::On, 1000), "1000");
    assert_eq!(result(Mode::Reference, 1000), result(Mode::On, 1000)); // So the assembler is not at fault.
}
