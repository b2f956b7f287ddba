//! Tests of Coil, of each step towards it, and of the tutorial's text.

mod command_line;
mod harness;
mod language;
mod text;
mod wrong_hint;
