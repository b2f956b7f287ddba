//! `pyexpat`, over a parser of our own. Expat's crate holds a release with known holes, and the parsers in Rust cannot be
//! fed in pieces and report declarations too.
//!
//! Invariant: the parser is plain data, and is not borrowed while a handler runs.

mod attributes;
mod cursor;
mod declarations;
mod decoding;
mod dispatch;
mod elements;
mod events;
mod faults;
mod parser;
mod tokens;

use faults::FAULTS;
use sidewinder_builtins::ModuleError;
use sidewinder_core::prelude::*;

const ERROR: ModuleError = ModuleError("xml.parsers.expat.ExpatError");
/// The release of Expat whose interface this has.
const VERSION: [usize; 3] = [2, 7, 1];

#[builtin(name = "pyexpat")]
pub(crate) fn initialize(cx: Cx, module: Module) -> Result<()> {
    module.add(cx, "error", ERROR.define(cx, module, Type::Exception).value());
    module.add(cx, "XMLParserType", attributes::install(cx).value());
    module.define(cx, definitions![dispatch::create, message_for]);
    module.add(
        cx,
        "EXPAT_VERSION",
        Str::from(format!("expat_{}", VERSION.map(|part| part.to_string()).join("."))).value(),
    );
    module.add(cx, "version_info", Tuple::new(&VERSION.map(from_length)).value());
    module.add(cx, "native_encoding", Str::from_text("UTF-8").value());
    module.add(cx, "features", List::empty().value());
    add_numbered(cx, module, "XML_PARAM_ENTITY_PARSING_", vec!["NEVER", "UNLESS_STANDALONE", "ALWAYS"], 0);
    let model = submodule(cx, module, "model");
    add_numbered(cx, model, "XML_CTYPE_", declarations::MODEL_KINDS.into(), 1);
    add_numbered(cx, model, "XML_CQUANT_", declarations::QUANTIFIERS.map(|known| known.0).into(), 0);
    let (errors, codes, messages) = (submodule(cx, module, "errors"), Dict::empty(), Dict::empty());
    for &(fault, name, message) in FAULTS {
        let (number, text) = (from_length(fault.number()), Str::from_text(message));
        errors.dict().insert_name(cx, Str::interned(&format!("XML_ERROR_{name}")), text.value());
        codes.append_name(text, number);
        messages.insert(cx, number, text.value())?;
    }
    errors.add(cx, "codes", codes.value());
    errors.add(cx, "messages", messages.value());
    Ok(())
}

#[collects]
fn add_numbered(cx: Cx, module: Module, prefix: &'static str, names: Vec<&'static str>, first: usize) {
    for index in 0..names.len() {
        module.dict().insert_name(cx, Str::interned(&format!("{prefix}{}", names[index])), from_length(first + index));
    }
}

#[collects]
fn submodule(cx: Cx, parent: Module, name: &'static str) -> Module {
    let full_name = Str::interned(&format!("pyexpat.{name}"));
    let made = Module::named(cx, full_name);
    vm().modules().insert_name(cx, full_name, made.value());
    parent.add(cx, name, made.value());
    made
}

#[builtin(name = "ErrorString")]
fn message_for(code: i64) -> Option<Str> {
    FAULTS.get((code as usize).wrapping_sub(1)).map(|known| Str::from_text(known.2))
}
