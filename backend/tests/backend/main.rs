//! The backend's tests. The reference CPU judges the assembler, on random traces and on written ones.

mod calls;
mod generate;
mod machine;
mod patching;
mod program;
mod random;
mod report;
mod text;
mod verify;
mod world;
