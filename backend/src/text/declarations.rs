//! The descrs that a trace uses, as text, so that a logged trace can be compiled without the interpreter that made it.
//! Invariant: a declaration has all that a CPU reads of its descr. What only an optimizer reads is left out.
//!
//! ```text
//! field Pair.first: Value 4 8 mutable          # its storage, offset and stride
//! function lookup: Words 0x5a10 Pure Value I64 -> Value
//! ```

use super::{ParseError, label};
use crate::{CallDescr, Convention, Descrs, Effects, FieldDescr, Storage, Trace};
use std::collections::BTreeSet;
use std::fmt::Debug;

const STORAGES: [Storage; 11] = {
    use Storage::*;
    [U8, I8, U16, I16, U32, I32, I64, F32, F64, Value, Record]
};
const EFFECTS: [(&str, Effects); 4] = [
    ("Pure", Effects::Pure),
    ("Reads", Effects::Reads(Vec::new())),
    ("Writes", Effects::WritesEverything),
    ("Anything", Effects::Anything),
];

impl Trace {
    /// A line for each field and function that it uses. See [`Trace::parse_declared`].
    pub fn declarations(&self, descrs: &Descrs) -> String {
        let fields = self.insts.iter().filter(|inst| inst.op.has_field_descr()).map(|inst| inst.field().index());
        let calls = self.insts.iter().filter(|inst| inst.op.has_call_descr()).map(|inst| usize::from(inst.call().0));
        let fields = fields.collect::<BTreeSet<_>>().into_iter().map(|index| {
            let FieldDescr { storage, offset, stride, mutable, .. } = descrs.fields[index];
            let (name, kind) = (label(descrs.field_names(), index), if mutable { "mutable" } else { "immutable" });
            format!("field {name}: {storage:?} {offset} {stride} {kind}\n")
        });
        let calls = calls.collect::<BTreeSet<_>>().into_iter().map(|index| {
            let CallDescr { convention, address, effects, arguments, results, .. } = &descrs.calls[index];
            let effects = match effects {
                Effects::Pure => "Pure",
                Effects::Reads(_) => "Reads",
                Effects::Writes(_) | Effects::WritesEverything => "Writes",
                Effects::Anything => "Anything",
            };
            let [arguments, results] =
                [arguments, results].map(|all| all.iter().map(|it| format!(" {it:?}")).collect::<String>());
            let name = label(descrs.call_names(), index);
            format!("function {name}: {convention:?} {address:#x} {effects}{arguments} ->{results}\n")
        });
        fields.chain(calls).collect()
    }

    /// Reads a trace that comes with its [declarations](Trace::declarations), as in a JIT's log. The names are leaked. Its
    /// addresses were another process's, so it may be compiled and must not be run.
    pub fn parse_declared(text: &str) -> Result<(Trace, Descrs), ParseError> {
        let (mut descrs, mut rest) = (Descrs::default(), String::new());
        for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let words: Vec<_> = content.split('#').next().unwrap_or_default().split_whitespace().collect();
            let declared = match words[..] {
                ["field", name, ref details @ ..] => field(name, details).map(|descr| _ = descrs.field(descr)),
                ["function", name, ref details @ ..] => function(name, details).map(|descr| _ = descrs.call(descr)),
                _ => {
                    rest.push_str(content);
                    Some(())
                }
            };
            declared
                .ok_or_else(|| ParseError { line, problem: format!("this is no declaration of a {}", words[0]) })?;
            if descrs.is_full() {
                return Err(ParseError { line, problem: "there are too many declarations".into() });
            }
            rest.push('\n');
        }
        Ok((Trace::parse(&rest, &descrs)?, descrs))
    }
}

fn name_in(word: &str) -> Option<&'static str> {
    Some(word.strip_suffix(':')?.to_owned().leak())
}

fn one_of<T: Debug>(all: impl IntoIterator<Item = T>, word: &str) -> Option<T> {
    all.into_iter().find(|it| format!("{it:?}") == word)
}

fn field(name: &str, details: &[&str]) -> Option<FieldDescr> {
    let &[storage, offset, stride, kind @ ("mutable" | "immutable")] = details else { return None };
    let descr = FieldDescr::new(name_in(name)?, offset.parse().ok()?, one_of(STORAGES, storage)?, kind == "mutable");
    Some(descr.with_stride(stride.parse().ok()?))
}

fn function(name: &str, details: &[&str]) -> Option<CallDescr> {
    let &[convention, address, effects, ref signature @ ..] = details else { return None };
    let arrow = signature.iter().position(|&word| word == "->")?;
    let storages = |words: &[&str]| words.iter().map(|word| one_of(STORAGES, word)).collect::<Option<_>>();
    Some(CallDescr::new(
        name_in(name)?,
        usize::from_str_radix(address.strip_prefix("0x")?, 16).ok()?,
        one_of([Convention::Words, Convention::SystemV], convention)?,
        storages(&signature[..arrow])?,
        storages(&signature[arrow + 1..])?,
        EFFECTS.into_iter().find(|row| row.0 == effects)?.1,
    ))
}
