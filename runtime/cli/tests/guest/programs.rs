//! Each program in `programs/` must do in every mode what `scripts/expect` recorded from CPython. Those in
//! `programs/once/` are too long for that, and run only with the JIT on, off and stressed.

use crate::{Outcome, finish, sidewinder};
use libtest_mimic::{Failed, Trial};
use similar::TextDiff;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for name in programs_in(Path::new(FOLDER)) {
        for jit in ["off", "on", "stress", "flaky", "reference"] {
            for (gc, gc_options) in [("normal", &[][..]), ("stress", &["--gc", "stress"])] {
                let (title, name) = (format!("programs::{name}::jit_{jit}::gc_{gc}"), name.clone());
                let options = [&["--jit", jit], gc_options].concat();
                trials.push(Trial::test(title, move || check(Path::new(FOLDER), &name, &options)));
            }
        }
    }
    let once = || Path::new(FOLDER).join("once");
    for name in programs_in(&once()) {
        for mode in ["on", "off", "stress"] {
            let (title, name) = (format!("programs::once::{name}::{mode}"), name.clone());
            trials.push(Trial::test(title, move || check(&once(), &name, &["--jit", mode])));
        }
    }
    trials
}

fn programs_in(folder: &Path) -> Vec<String> {
    let files =
        fs::read_dir(folder).expect("the folder exists").map(|entry| entry.expect("it is readable").file_name());
    let mut names: Vec<_> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".py")?.to_owned())).collect();
    names.retain(|name| !name.starts_with('_'));
    names.sort();
    assert!(!names.is_empty(), "there are no programs in {}", folder.display());
    names
}

fn check(folder: &Path, name: &str, options: &[&str]) -> Result<(), Failed> {
    let expected_output = fs::read_to_string(folder.join(format!("{name}.out")))
        .map_err(|error| format!("{name}.out: {error}; scripts/expect records it"))?;
    let expected_ending = match fs::read_to_string(folder.join(format!("{name}.err"))) {
        Err(error) if error.kind() == ErrorKind::NotFound => "exit 0\n".into(),
        contents => contents?,
    };
    let Outcome { status, stdout, stderr } = finish(sidewinder(folder).args(options).arg(format!("{name}.py")));
    let ending = status.map_or("killed by a signal\n".into(), |status| format!("exit {status}\n")) + &stderr;
    if stdout == expected_output && ending == expected_ending {
        return Ok(());
    }
    Err((difference("stdout", &expected_output, &stdout) + &difference("stderr", &expected_ending, &ending)).into())
}

fn difference(stream: &str, expected: &str, actual: &str) -> String {
    let (old, new) = (format!("expected {stream}"), format!("actual {stream}"));
    TextDiff::from_lines(expected, actual).unified_diff().context_radius(1).header(&old, &new).to_string()
}
