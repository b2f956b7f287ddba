//! `open`, which stacks the layers that a mode asks for. Invariant: if it fails, it leaves no descriptor open.

use crate::file::{self, FileIO};
use crate::support::{after, ask, optional_text};
use crate::text::{Wrapper, text_encoding};
use crate::{DEFAULT_BUFFER_SIZE, io_class};
use sidewinder_builtins::system::warn;
use sidewinder_calls::fspath;
use sidewinder_core::prelude::*;

const LARGEST_DEFAULT_BUFFER: usize = 8 << 20;

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    module.define(cx, definitions![open, open_code, text_encoding]);
    Module::new(vm().builtins()).add(
        cx,
        "open",
        module.dict().get_name(Str::interned("open")).expect("it has been defined"),
    );
}

/// `text_options` are the encoding, the errors and the newline.
fn check_mode(mode: &str, text_options: [Option<Str>; 3]) -> Result<()> {
    let given = text_options.iter().position(Option::is_some).filter(|_| mode.contains('b'));
    let complaint = if mode.chars().any(|letter| !"xrwa+tb".contains(letter) || mode.matches(letter).count() > 1) {
        format!("invalid mode: '{mode}'")
    } else if mode.contains('t') && mode.contains('b') {
        "can't have text and binary mode at once".into()
    } else if mode.matches(['x', 'r', 'w', 'a']).count() > 1 {
        "must have exactly one of create/read/write/append mode".into()
    } else if let Some(index) = given {
        format!("binary mode doesn't take {} argument", ["an encoding", "an errors", "a newline"][index])
    } else {
        return Ok(());
    };
    Err(Type::ValueError.error(complaint))
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn open(
    cx: Cx,
    #[named] file_: Value,
    #[named] mode: Option<Str>,
    #[named] buffering: Option<i64>,
    #[named] encoding: Option<Value>,
    #[named] errors: Option<Value>,
    #[named] newline: Option<Value>,
    #[named] closefd: Option<bool>,
    #[named] opener: Option<Value>,
) -> Result<Value> {
    let (mode, buffering) = (mode.unwrap_or_else(|| Str::character('r'.into())), buffering.unwrap_or(-1));
    let options = [
        optional_text("open", "encoding", encoding)?,
        optional_text("open", "errors", errors)?,
        optional_text("open", "newline", newline)?,
    ];
    let name = if class_of(file_).special(Name::Index).is_some() { file_ } else { fspath(cx, file_)? };
    let letters = mode.to_string();
    check_mode(&letters, options)?;
    if letters.contains('b') && buffering == 1 {
        let message =
            "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used";
        warn(cx, Type::RuntimeWarning, message.into())?;
    }
    let raw = FileIO::blank(class_for::<FileIO>().instance_record());
    file::init(cx, raw, name, Some(letters.replace('t', "").into()), closefd, opener)?;
    let stream = stack(cx, raw, mode, buffering, options);
    if stream.is_err() { after(stream, ask(cx, raw.value(), "close")) } else { stream }
}

#[collects]
fn stack(cx: Cx, raw: FileIO, mode: Str, buffering: i64, text_options: [Option<Str>; 3]) -> Result<Value> {
    let letters = mode.to_string();
    let size = match buffering {
        0 if letters.contains('b') => return Ok(raw.value()),
        0 => return Err(Type::ValueError.error("can't have unbuffered text I/O")),
        2.. => from_i64(buffering),
        _ => from_length(raw.block_size().clamp(DEFAULT_BUFFER_SIZE, LARGEST_DEFAULT_BUFFER)),
    };
    let class = match () {
        _ if letters.contains('+') => "BufferedRandom",
        _ if letters.contains('r') => "BufferedReader",
        _ => "BufferedWriter",
    };
    let buffer = call_2(cx, io_class(class).value(), raw.value(), size)?;
    if letters.contains('b') {
        return Ok(buffer);
    }
    let [encoding, errors, newline] = text_options.map(IntoValue::into_value);
    let by_lines = from_bool(buffering == 1 || buffering < 0 && file::isatty(raw)?);
    let text =
        call_with(cx, class_for::<Wrapper>().value(), vec![buffer, encoding, errors, newline, by_lines], Vec::new())?;
    Wrapper::of(text).into_iter().for_each(|text| text.set_mode(mode.value()));
    Ok(text)
}

#[builtin]
fn open_code(cx: Cx, #[named] path: Str) -> Result<Value> {
    open(cx, path.value(), Some(Str::interned("rb")), None, None, None, None, None, None)
}
