//! The `sidewinder` command.

#[global_allocator]
static ALLOCATOR: sidewinder_gc::Allocator = sidewinder_gc::Allocator;

fn main() -> std::process::ExitCode {
    sidewinder::command::main()
}
