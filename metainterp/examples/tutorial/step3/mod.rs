//! Step 3: Coil's own dispatch loop, over code that gives no hints.

mod code;
#[path = "../../coil/interpreter.rs"]
pub mod interpreter;
