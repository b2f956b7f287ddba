//! The assembly for the traces in `tests/assembly`. `SIDEWINDER_UPDATE=1` rewrites the files with what is emitted now.
//!
//! A file's cases are set apart by empty lines. Each is a trace, and then its assembly on lines that start with `|`.

use crate::machine::{self, Backend};
use sidewinder_backend::Storage::{F32, F64, I16, I32, I64, U8, U32, Value};
use sidewinder_backend::{CallDescr, Convention, Descrs, Effects, EntryId, FieldDescr, Gap, Storage, Trace};
use std::fs;
use std::path::Path;

/// Nothing is run, so the offsets and addresses are made up, and are the same on every host.
fn descrs() -> Descrs {
    let mut descrs = Descrs::default();
    for (name, offset, storage, stride) in [
        ("record", 0, U32, 4),
        ("first", 4, Value, 8),
        ("second", 12, Value, 8),
        ("count", 20, I64, 8),
        ("weight", 28, F64, 8),
        ("byte", 36, U8, 1),
        ("far", 404, I64, 8),
        ("bytes", 12, U8, 1),
        ("shorts", 12, I16, 2),
        ("singles", 12, F32, 4),
        ("values", 12, Value, 8),
        ("pairs", 20, I64, 16),
        ("triples", 20, I64, 24),
        ("sevenths", 12, U8, 7),
        ("raw", 0, I32, 1),
    ] {
        descrs.field(FieldDescr::new(name, offset, storage, true).with_stride(stride));
    }
    let mut add = |name, convention, arguments: &[Storage], results: &[Storage], effects| {
        let (arguments, results) = (arguments.to_vec(), results.to_vec());
        descrs.call(CallDescr::new(name, 0x1000, convention, arguments, results, effects));
    };
    add("may_fail", Convention::Words, &[Value], &[I64, Value], Effects::Anything);
    add("ldexp", Convention::SystemV, &[F64, I32], &[F64], Effects::Pure);
    add("grow", Convention::SystemV, &[Value], &[], Effects::WritesEverything);
    descrs
}

/// The addresses of entries and of the runtime's functions go through `rax`, and no case puts so large a number there.
fn mask(line: &str) -> &str {
    let is_address = line.strip_prefix("    mov rax, 0x").is_some_and(|digits| digits.len() > 4);
    if is_address { "    mov rax, ADDRESS" } else { line }
}

fn regenerate(case: &str, backend: Backend) -> String {
    let text: String = case.lines().filter(|line| !line.starts_with('|')).map(|line| format!("{line}\n")).collect();
    let trace = Trace::parse(&text, &descrs()).unwrap_or_else(|error| panic!("{text}{error}"));
    machine::start(backend, vec![trace.input_count()]);
    let code = machine::compile(&trace, &descrs(), Gap::Entry(EntryId(0)));
    machine::cpu().disassemble(code).unwrap().lines().fold(text, |case, line| format!("{case}| {}\n", mask(line)))
}

fn check_files(directory: &str, backend: Backend) {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assembly").join(directory)).unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let cases: Vec<_> = text.split("\n\n").map(|case| (case, regenerate(case, backend))).collect();
        if std::env::var_os("SIDEWINDER_UPDATE").is_some_and(|setting| setting == "1") {
            fs::write(&path, cases.into_iter().map(|case| case.1).collect::<Vec<_>>().join("\n")).unwrap();
            continue;
        }
        for (expected, actual) in cases {
            assert!(
                expected.trim_end() == actual.trim_end(),
                "{} has\n{expected}\n\nbut now:\n{actual}",
                path.display()
            );
        }
    }
}

#[test]
fn baseline_assembly_is_as_recorded() {
    check_files("baseline", Backend::PlainX64);
}

#[test]
fn assembly_with_extensions_is_as_recorded() {
    if is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("avx") {
        check_files("extensions", Backend::X64);
    } else {
        eprintln!("skipped: this processor lacks BMI2 or AVX");
    }
}
