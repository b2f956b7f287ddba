//! The optimized form of the paths in `cases`. `SIDEWINDER_UPDATE=1` rewrites the files with what comes out now.
//!
//! A file's cases are set apart by empty lines. Each is a path, written as `direct` describes, and then its optimized
//! trace on lines that start with `|`. `@Node` stands for a layout, or the header of a new instance, and `%Node` for
//! its default record. `value(0x40080008)` is a record that was made at run time for a `Node`.

use super::direct::Path;
use super::recording::{Closing, Recording};
use super::world::{Shape, for_each_seed, world};
use crate::optimize::{Optimized, Optimizer, sweep};
use crate::resume::{ExitState, Recipe};
use sidewinder_backend::{Trace, Type};
use sidewinder_gc::raw::Header;
use std::fs;

pub fn record(text: &str) -> Optimizer {
    let name = |text: String, shape: Shape| {
        let record = format!("value({:#x})", Header::of_layout(shape.layout()).record);
        text.replace(&format!("@{shape:?}"), &shape.layout().to_string()).replace(&format!("%{shape:?}"), &record)
    };
    let parsed = Trace::parse(&Shape::ALL.into_iter().fold(text.to_owned(), name), &world().descrs);
    let mut recording = Recording::new();
    recording.record(
        0,
        &Path { trace: parsed.unwrap_or_else(|error| panic!("{text}{error}")), ..Path::default() },
        Closing::Peel,
    );
    recording.optimizer
}

/// `$0` is the first value that the guard hands over.
fn show_recipe(exit: &ExitState, recipe: Recipe) -> String {
    match recipe {
        Recipe::Constant(constant) if constant.ty == Type::Int => constant.bits.cast_signed().to_string(),
        Recipe::Constant(constant) => format!("{:#x}", constant.bits),
        Recipe::Live(index) => format!("${index}"),
        Recipe::Virtual(index) => format!("object{index}"),
        Recipe::Computed(index) => {
            let (op, operands) = exit.computations[index as usize];
            let operands: Vec<_> =
                operands[..op.operands().len()].iter().map(|&part| show_recipe(exit, part)).collect();
            format!("{}({})", op.name(), operands.join(", "))
        }
    }
}

fn show_exit(exit: &ExitState) -> Option<String> {
    let mut parts: Vec<_> = exit.state.values.iter().map(|&recipe| show_recipe(exit, recipe)).collect();
    parts.extend(exit.state.slots.iter().map(|&(slot, recipe)| format!("slot{slot} = {}", show_recipe(exit, recipe))));
    for (number, contents) in exit.virtuals.iter().enumerate() {
        for &(field, index, recipe) in &contents.fields {
            let (name, index) = (world().descrs[field].name, index.map_or(String::new(), |index| format!("[{index}]")));
            parts.push(format!("object{number} has {name}{index} = {}", show_recipe(exit, recipe)));
        }
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn regenerate(case: &str) -> String {
    let text: String = case.lines().filter(|line| !line.starts_with('|')).map(|line| format!("{line}\n")).collect();
    let Optimized { trace, exits, header, .. } = sweep(&mut record(&text));
    trace.verify(&world().descrs).unwrap_or_else(|invalid| panic!("{text}{invalid}"));
    let guards: Vec<_> = (0..trace.insts.len()).filter(|&index| trace.insts[index].op.is_guard()).collect();
    let beside = |index| show_exit(&exits[guards.binary_search(&index).ok()?]);
    let name = |text: String, shape: Shape| {
        let numbers = [Header::of_layout(shape.layout()).bits(), shape.layout().into()];
        numbers.iter().fold(text, |text, number| {
            text.replace(&format!(" {number},"), &format!(" @{shape:?},"))
                .replace(&format!(" {number}\n"), &format!(" @{shape:?}\n"))
        })
    };
    let mut listing = trace.display(&world().descrs).with_comments(|_| None, beside).to_string();
    listing.extend(header.map(|header| format!("# header\n{}", header.trace.display(&world().descrs))));
    Shape::ALL.into_iter().fold(listing, name).lines().fold(text, |case, line| format!("{case}| {line}\n"))
}

#[test]
fn optimized_traces_are_as_recorded() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/optimize/tests/cases")).unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for_each_seed(0..paths.len() as u64, |number| {
        let path = &paths[number as usize];
        let text = fs::read_to_string(path).unwrap();
        let (expected, actual): (Vec<_>, Vec<_>) = text.split("\n\n").map(|case| (case, regenerate(case))).unzip();
        if std::env::var_os("SIDEWINDER_UPDATE").is_some_and(|setting| setting == "1") {
            return fs::write(path, actual.join("\n")).unwrap();
        }
        for (expected, actual) in expected.into_iter().zip(actual) {
            assert!(
                expected.trim_end() == actual.trim_end(),
                "{} has\n{expected}\n\nbut now:\n{actual}",
                path.display()
            );
        }
    });
}
