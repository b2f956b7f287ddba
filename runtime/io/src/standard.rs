//! The standard streams, `print` and `input`. Invariant: the streams have no finalizer, so they outlast every other.

use crate::buffered::Buffered;
use crate::file::{self, FileIO};
use crate::support::{ask, attribute};
use crate::text::newlines::Newline;
use crate::text::{self, Configuration, WARNS_OF_DEFAULT, Wrapper};
use crate::{DEFAULT_BUFFER_SIZE, io_class};
use sidewinder_builtins::system::sys;
use sidewinder_core::prelude::*;

/// What the command line and the environment say.
pub struct StreamSettings {
    pub is_unbuffered: bool,
    /// As in `PYTHONIOENCODING`: an encoding, and a colon and an error handler. Either may be left out.
    pub encoding: String,
    pub warns_of_default_encoding: bool,
}

#[collects]
pub(crate) fn install(cx: Cx, settings: StreamSettings) -> Result<()> {
    Module::new(vm().builtins()).define(cx, definitions![print, input]);
    if settings.warns_of_default_encoding {
        vm().extensions().insert_name(cx, Str::interned(WARNS_OF_DEFAULT), TRUE);
    }
    let (encoding, errors) = settings.encoding.split_once(':').unwrap_or((&settings.encoding, ""));
    let errors = Some(errors).filter(|it| !it.is_empty()).unwrap_or(if encoding.is_empty() {
        "surrogateescape"
    } else {
        "strict"
    });
    let (mut encoding, errors) =
        (Str::from_text(if encoding.is_empty() { "utf-8" } else { encoding }), Str::from_text(errors));
    if !encoding.is("utf-8") {
        let codec = sidewinder_builtins::codecs::registry::lookup(cx, encoding)?;
        encoding = to_str(cx, attribute(cx, codec.value(), "name")?)?;
    }
    for number in 0..3 {
        let (name, original) =
            [("stdin", "__stdin__"), ("stdout", "__stdout__"), ("stderr", "__stderr__")][number as usize];
        let handler = if number == libc::STDERR_FILENO { Str::interned("backslashreplace") } else { errors };
        let stream = open_standard(cx, number, name, encoding, handler, settings.is_unbuffered)?;
        sys().add(cx, name, stream);
        sys().add(cx, original, stream);
    }
    Ok(())
}

/// `None` if the process was started without it.
#[collects]
fn open_standard(
    cx: Cx,
    number: i32,
    name: &'static str,
    encoding: Str,
    errors: Str,
    is_unbuffered: bool,
) -> Result<Value> {
    let is_output = number != libc::STDIN_FILENO;
    let (flags, class, mode) =
        if is_output { (libc::O_WRONLY, "BufferedWriter", 'w') } else { (libc::O_RDONLY, "BufferedReader", 'r') };
    let raw = FileIO::blank(class_for::<FileIO>().instance_record());
    if raw.adopt(number, flags, false, Str::from(format!("<{name}>")).value()).is_err() {
        return Ok(NONE);
    }
    let buffer = Buffered::blank(io_class(class).instance_record());
    buffer.attach(raw.value(), DEFAULT_BUFFER_SIZE, !is_output, is_output);
    let line_buffering = !is_unbuffered && (number == libc::STDERR_FILENO || file::isatty(raw)?);
    let configuration =
        Configuration { encoding, errors, newline: Newline::Feed, line_buffering, write_through: is_unbuffered };
    let stream = Wrapper::blank(class_for::<Wrapper>().instance_record());
    stream.attach(cx, if is_unbuffered && is_output { raw.value() } else { buffer.value() }, configuration)?;
    stream.set_mode(Str::character(mode.into()).value());
    Ok(stream.value())
}

fn standard_stream(name: Str) -> Result<Value> {
    sys().dict().get_name(name).ok_or_else(|| Type::RuntimeError.error(format!("lost sys.{name}")))
}

#[collects]
fn write_to(cx: Cx, stream: Value, object: Value) -> Result<()> {
    if Wrapper::plain(stream).is_none() {
        let method = get_attribute(cx, stream, Name::Write.str())?;
        return call_1(cx, method, to_str(cx, object)?.value()).map(drop);
    }
    let shown = if let Some(number) = object.int() { Str::from_int(number) } else { to_str(cx, object)? };
    text::writing::write(cx, Wrapper::of(stream).expect("it is plain"), shown).map(drop)
}

fn separator(name: &str, given: Option<Value>, default: char) -> Result<Value> {
    match present(given) {
        None => Ok(Str::character(default.into()).value()),
        Some(text) if Str::of(text).is_some() => Ok(text),
        Some(other) => Err(Type::TypeError.error(format!("{name} must be None or a string, not {}", type_name(other)))),
    }
}

#[builtin]
fn print(
    cx: Cx,
    objects: Args,
    #[keyword] sep: Option<Value>,
    #[keyword] end: Option<Value>,
    #[keyword] file_: Option<Value>,
    #[keyword] flush: Option<bool>,
) -> Result<()> {
    let stream = present(file_).map_or_else(|| standard_stream(Name::Stdout.str()), Ok)?;
    if stream == NONE {
        return Ok(());
    }
    let (sep, end) = (separator("sep", sep, ' ')?, separator("end", end, '\n')?);
    for index in 0..objects.len() {
        if index > 0 {
            write_to(cx, stream, sep)?;
        }
        write_to(cx, stream, objects.get(index))?;
    }
    write_to(cx, stream, end)?;
    if flush == Some(true) { flush_stream(cx, stream) } else { Ok(()) }
}

fn stream_for_input(name: Name) -> Result<Value> {
    present(standard_stream(name.str()).ok())
        .ok_or_else(|| Type::RuntimeError.error(format!("input(): lost sys.{}", name.str())))
}

#[collects]
fn flush_stream(cx: Cx, stream: Value) -> Result<()> {
    match Wrapper::plain(stream) {
        Some(plain) => text::flush(cx, plain),
        None => ask(cx, stream, "flush").map(drop),
    }
}

#[builtin]
fn input(cx: Cx, prompt: Option<Value>) -> Result<Value> {
    let (source, output, errors) =
        (stream_for_input(Name::Stdin)?, stream_for_input(Name::Stdout)?, stream_for_input(Name::Stderr)?);
    // A stream that cannot be flushed is no reason not to read.
    _ = flush_stream(cx, errors);
    if let Some(prompt) = prompt {
        write_to(cx, output, prompt)?;
    }
    _ = flush_stream(cx, output);
    let line = match Wrapper::plain(source) {
        Some(plain) => text::reading::readline(cx, plain, None)?.value(),
        None => ask(cx, source, "readline")?,
    };
    let text = Str::of(line).ok_or_else(|| Type::TypeError.error("object.readline() returned non-string"))?;
    match text.codes().next_back() {
        None => Err(Type::EOFError.error("EOF when reading a line")),
        Some(0x0a) => Ok(text.substring(0..text.length() - 1).value()),
        Some(_) => Ok(line),
    }
}
