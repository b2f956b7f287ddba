//! The arguments of `coil`.

use super::harness::COIL;
use crate::command::execute;

fn coil(arguments: &[&str]) -> Result<String, String> {
    execute(&arguments.iter().map(ToString::to_string).collect::<Vec<_>>(), COIL)
}

#[test]
fn a_file_runs_in_each_mode() {
    let file = std::env::temp_dir().join(format!("coil-{}.coil", std::process::id()));
    let path = file.to_str().unwrap();
    std::fs::write(path, "(let (i 0) (while (< i 500) (set i (+ i 1))) i)").unwrap();
    let results =
        ["off", "on", "stress", "flaky", "reference"].map(|mode| coil(&["--jit", mode, "--gc", "stress", path]));
    std::fs::write(path, "\n(first 1)").unwrap();
    let failure = coil(&[path]);
    std::fs::remove_file(path).unwrap();
    assert!(results.iter().all(|result| result.as_deref() == Ok("500")), "{results:?}");
    assert_eq!(failure, Err(format!("{path}:2: expected a pair")));
}

#[test]
fn bad_arguments_are_explained() {
    for (arguments, start) in [
        (&[][..], "expected [--jit"),
        (&["--help"], "expected [--jit"),
        (&["--jit", "fast", "walk.coil"], "--jit takes on|off|stress|flaky|reference, not \"fast\""),
        (&["missing.coil"], "cannot read missing.coil"),
    ] {
        let message = coil(arguments).unwrap_err();
        assert!(message.starts_with(start), "{message}");
    }
}
