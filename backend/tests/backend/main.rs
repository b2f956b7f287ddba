//! The backend's tests. The reference CPU judges the assembler, on random traces and on written ones.

mod c_functions;
mod callees;
mod calls;
mod describe;
mod disassembly;
mod freeing;
mod generate;
mod limits;
mod machine;
mod mutation;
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
mod written;
