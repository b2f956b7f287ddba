//! The backend's tests. The reference CPU judges the assembler, on random traces and on written ones.

mod c_functions;
mod calls;
mod describe;
mod disassembly;
mod generate;
mod machine;
mod patching;
mod program;
mod random;
mod raw_memory;
mod report;
mod shapes;
mod text;
mod values;
mod verify;
mod world;
