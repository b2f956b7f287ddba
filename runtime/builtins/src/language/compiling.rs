//! `compile`, and what interactive code needs. Invariant: a flag takes effect or is refused, unless it names a feature
//! that is always on.

use super::nodes::{ALLOW_TOP_LEVEL_AWAIT, Classes, ONLY_AST, OPTIMIZED_AST, TYPE_COMMENTS};
use super::nodes::{objects_to_tree, tree_to_objects};
use crate::codecs::decode_bytes;
use crate::system::{from_os, optimization, sys};
use crate::{copy_bytes, syntax_error};
use sidewinder_compiler::{Mode, Options, compile_tree, compile_with, decode_source, foreign_encoding, parse};
use sidewinder_core::prelude::*;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

pub(crate) const FUTURE_ANNOTATIONS: i64 = 0x100_0000;
const FUTURE_BARRY_AS_BDFL: i64 = 0x40_0000;
const DONT_IMPLY_DEDENT: i64 = 0x200;
const ALLOW_INCOMPLETE_INPUT: i64 = 0x4000;
/// The flags of the `__future__` features that are always on.
const HARMLESS_FLAGS: i64 = 0x10 | 0x2_0000 | 0x4_0000 | 0x8_0000 | 0x10_0000 | 0x20_0000 | 0x80_0000;
const KNOWN_FLAGS: i64 = HARMLESS_FLAGS
    | FUTURE_ANNOTATIONS
    | DONT_IMPLY_DEDENT
    | ALLOW_INCOMPLETE_INPUT
    | ALLOW_TOP_LEVEL_AWAIT
    | OPTIMIZED_AST;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![compile]);
    define_intrinsics! { Display => display }
    let hook = Builtin::function(const { &displayhook::DEFINITION }, None).value();
    sys().add(cx, "displayhook", hook);
    sys().add(cx, "__displayhook__", hook);
}

/// The options that code takes over from the code that compiles it.
#[collects]
pub(super) fn inherited_options(cx: Cx) -> Options {
    let annotations_are_text = Code::running(cx).is_some_and(|code| code.unit().get().annotations_are_text);
    Options { annotations_are_text, optimization: optimization(), ..Options::default() }
}

/// The text of a source file. An encoding that the compiler does not know is left to Python's codecs.
#[collects]
pub(crate) fn decode_file(cx: Cx, bytes: Vec<u8>, filename: Str) -> Result<String> {
    let Some(encoding) = foreign_encoding(&bytes).map(Str::from_text) else {
        return decode_source(&bytes, &filename.to_string())
            .map_err(|error| syntax_error(error, filename, &String::from_utf8_lossy(&bytes)));
    };
    let input = Bytes::new(&bytes);
    match decode_bytes(cx, input, Some(encoding), None) {
        Ok(text) => Ok(text.to_string()),
        Err(error) if error.is(Type::LookupError) || error.is(Type::ValueError) => {
            Err(Type::SyntaxError.error(to_str(cx, error.value())?.to_string()))
        }
        Err(error) => Err(error),
    }
}

/// `complaint` is for a `source` that is neither a string nor bytes.
#[collects]
pub(super) fn source_text(cx: Cx, source: Value, filename: Str, complaint: &'static str) -> Result<String> {
    match Str::of(source) {
        Some(text) => Ok(text.to_string()),
        None => decode_file(cx, copy_bytes(source).map_err(|_| Type::TypeError.error(complaint))?, filename),
    }
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn compile(
    cx: Cx,
    #[named] source: Value,
    #[named] filename: Value,
    #[named] mode: Str,
    #[named] flags: Option<i64>,
    #[named] dont_inherit: Option<bool>,
    #[named] optimize: Option<i64>,
    #[keyword] _feature_version: Option<i64>,
) -> Result<Value> {
    const COMPLAINT: &str = "compile() arg 1 must be a string, bytes or AST object";
    let (filename, flags) = (path_name(cx, filename)?, flags.unwrap_or(0));
    let inherited = if dont_inherit == Some(true) { Options::default() } else { inherited_options(cx) };
    let options = read_options(flags, optimize.unwrap_or(-1), inherited)?;
    let wants_tree = flags & ONLY_AST != 0;
    let (mode, root) = read_mode(mode, wants_tree)?;
    let unit = match Classes::of_node(source) {
        Some(_) if wants_tree => return Ok(source),
        Some(classes) => {
            if classes.kind_of(source).is_none_or(|kind| kind.name != root) {
                return Err(Type::TypeError.error(format!("expected {root} node, got {}", type_name(source))));
            }
            let tree = objects_to_tree(cx, classes, source)?;
            compile_tree(tree, &filename.to_string(), options).map_err(|error| syntax_error(error, filename, ""))?
        }
        None if wants_tree => {
            let text = source_text(cx, source, filename, COMPLAINT)?;
            let tree = parse(&text, mode, options).map_err(|error| syntax_error(error, filename, &text))?;
            return tree_to_objects(cx, tree);
        }
        None => {
            let text = source_text(cx, source, filename, COMPLAINT)?;
            compile_with(&text, &filename.to_string(), mode, options)
                .map_err(|error| syntax_error(error, filename, &text))?
        }
    };
    crate::report::issue_warnings(cx, unit.clone(), source)?;
    Ok(Code::link(&unit, Dict::empty()).value())
}

fn read_options(flags: i64, optimize: i64, inherited: Options) -> Result<Options> {
    let has = |flag: i64| flags & flag != 0;
    if has(TYPE_COMMENTS | FUTURE_BARRY_AS_BDFL) {
        return Err(unsupported(if has(TYPE_COMMENTS) { "parsing type comments" } else { "the flag barry_as_FLUFL" }));
    } else if has(!KNOWN_FLAGS) {
        return Err(Type::ValueError.error("compile(): unrecognised flags"));
    } else if !(-1..=2).contains(&optimize) {
        return Err(Type::ValueError.error("compile(): invalid optimize value"));
    }
    Ok(Options {
        optimization: u8::try_from(optimize).unwrap_or_else(|_| optimization()),
        annotations_are_text: inherited.annotations_are_text || has(FUTURE_ANNOTATIONS),
        keeps_blocks_open: has(DONT_IMPLY_DEDENT),
        reports_incomplete_input: has(ALLOW_INCOMPLETE_INPUT),
        allows_top_level_await: has(ALLOW_TOP_LEVEL_AWAIT),
    })
}

/// The mode, and the kind of node at the root of its trees.
fn read_mode(name: Str, wants_tree: bool) -> Result<(Mode, &'static str)> {
    Err(Type::ValueError.error(match name.to_string().as_str() {
        "exec" => return Ok((Mode::Module, "Module")),
        "eval" => return Ok((Mode::Expression, "Expression")),
        "single" => return Ok((Mode::Interactive, "Interactive")),
        "func_type" if wants_tree => return Ok((Mode::FunctionType, "FunctionType")),
        "func_type" => "compile() mode 'func_type' requires flag PyCF_ONLY_AST",
        _ if wants_tree => "compile() mode must be 'exec', 'eval', 'single' or 'func_type'",
        _ => "compile() mode must be 'exec', 'eval' or 'single'",
    }))
}

#[collects]
fn path_name(cx: Cx, path: Value) -> Result<Str> {
    let plain = match class_of(path).lookup(Str::interned("__fspath__")) {
        Some(method) => call_method_0(cx, method, path)?,
        None => path,
    };
    match Str::of(plain) {
        Some(name) => Ok(name),
        None if Bytes::of(plain).is_some() => Ok(from_os(OsStr::from_bytes(&copy_bytes(plain)?))),
        None => Err(Type::TypeError.error_about("expected str, bytes or os.PathLike object, not {}", plain)),
    }
}

#[builtin]
fn display(cx: Cx, value: Value) -> Result<Value> {
    let hook = sys().dict().get_name(Str::interned("displayhook"));
    call_1(cx, hook.ok_or_else(|| Type::RuntimeError.error("lost sys.displayhook"))?, value)
}

#[builtin]
fn displayhook(cx: Cx, value: Value) -> Result<()> {
    if value == NONE {
        return Ok(());
    }
    let (builtins, output) = (Module::new(vm().builtins()), sys().dict().get_name(Str::interned("stdout")));
    let output = output.filter(|&output| output != NONE).ok_or_else(|| Type::RuntimeError.error("lost sys.stdout"))?;
    builtins.add(cx, "_", NONE);
    let text = to_repr(cx, value)?;
    let write = get_attribute(cx, output, Str::interned("write"))?;
    call_1(cx, write, text.value())?;
    call_1(cx, write, Str::character('\n'.into()).value())?;
    builtins.add(cx, "_", value);
    Ok(())
}
