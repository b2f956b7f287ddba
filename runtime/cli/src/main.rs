//! The `sidewinder` command.

fn main() -> std::process::ExitCode {
    sidewinder::command::main()
}
