//! Choosing a text stream's codec and line ends. The default encoding is UTF-8, whatever the locale.

use super::newlines::{Newline, NewlineDecoder};
use super::{Wrapper, decoder};
use crate::support::{ask, optional_text, unsupported_operation};
use sidewinder_builtins::call_named;
use sidewinder_builtins::codecs::{Codec, registry};
use sidewinder_builtins::system::import_name;
use sidewinder_core::prelude::*;

/// Set, in the VM's extensions, by `-X warn_default_encoding`.
pub(crate) const WARNS_OF_DEFAULT: &str = "warns of the default encoding";

#[derive(Clone, Copy, Root)]
pub(crate) struct Configuration {
    pub encoding: Str,
    pub errors: Str,
    pub newline: Newline,
    pub line_buffering: bool,
    pub write_through: bool,
}

#[builtin]
pub(crate) fn text_encoding(cx: Cx, encoding: Value, stacklevel: Option<i64>) -> Result<Value> {
    if encoding != NONE {
        return Ok(encoding);
    } else if vm().extensions().get_name(Str::interned(WARNS_OF_DEFAULT)).is_some() {
        let (message, category) = (Str::from_text("'encoding' argument not specified"), Type::EncodingWarning.class());
        call_3(
            cx,
            import_name(cx, "warnings", "warn")?,
            message.value(),
            category.value(),
            from_i64(stacklevel.unwrap_or(2)),
        )?;
    }
    Ok(Str::interned("utf-8").value())
}

fn parse_newline(function: &str, given: Option<Value>) -> Result<Newline> {
    let text = optional_text(function, "newline", given)?;
    let shown = text.map(|text| text.to_string()).unwrap_or_default();
    Newline::parse(text).ok_or_else(|| Type::ValueError.error(format!("illegal newline value: {shown}")))
}

#[collects]
impl Wrapper {
    pub fn attach(self, cx: Cx, buffer: Value, configuration: Configuration) -> Result<()> {
        self.set_buffer(Value::NULL);
        self.forget_decoded();
        self.with(|state| state.pending.clear());
        self.configure(cx, buffer, configuration)?;
        let can_seek = is_true(cx, ask(cx, buffer, "seekable")?)?;
        let has_read1 = find_attribute(cx, buffer, Str::interned("read1"))?.is_some();
        self.with(|state| (state.can_seek, state.is_telling, state.has_read1) = (can_seek, can_seek, has_read1));
        self.skip_mark(cx, buffer)?;
        self.set_buffer(buffer);
        Ok(())
    }

    fn configure(self, cx: Cx, buffer: Value, configuration: Configuration) -> Result<()> {
        let Configuration { encoding, errors, newline, line_buffering, write_through } = configuration;
        let encoding = if encoding.is("locale") { Str::interned("utf-8") } else { encoding };
        let common = Codec::named(encoding);
        let codec = if common.is_some() { NONE } else { registry::lookup_text(cx, encoding, "codecs.open()")?.value() };
        let (mut reader, mut writer) = (NONE, NONE);
        if is_true(cx, ask(cx, buffer, "readable")?)? {
            reader = match common {
                Some(common) => decoder::common(common, errors),
                None => call_named(cx, codec, "incrementaldecoder", vec![errors.value()])?,
            };
            if newline.is_universal() {
                reader = NewlineDecoder::around(reader, newline == Newline::Translated).value();
            }
        }
        let can_write = is_true(cx, ask(cx, buffer, "writable")?)?;
        if can_write && common.is_none() {
            writer = call_named(cx, codec, "incrementalencoder", vec![errors.value()])?;
        }
        self.set_encoding(Some(encoding));
        self.set_errors(Some(errors));
        self.set_decoder(reader);
        self.set_encoder(writer);
        self.with(|state| {
            (state.codec, state.newline) = (common.filter(|_| can_write), newline);
            (state.line_buffering, state.write_through) = (line_buffering, write_through);
        });
        Ok(())
    }

    /// A byte order mark belongs only at the start.
    fn skip_mark(self, cx: Cx, buffer: Value) -> Result<()> {
        if self.encoder() == NONE || !self.with(|state| state.can_seek) {
            return Ok(());
        }
        let is_at_start = !is_true(cx, ask(cx, buffer, "tell")?)?;
        if is_at_start { Ok(()) } else { self.reset_encoder(cx, false) }
    }

    pub(super) fn reset_encoder(self, cx: Cx, is_at_start: bool) -> Result<()> {
        match self.encoder() {
            NONE => Ok(()),
            encoder if is_at_start => ask(cx, encoder, "reset").map(drop),
            encoder => call_named(cx, encoder, "setstate", vec![from_length(0)]).map(drop),
        }
    }
}

#[builtin(name = "__init__")]
#[allow(clippy::too_many_arguments)]
pub(super) fn init(
    cx: Cx,
    this: Wrapper,
    #[named] buffer: Value,
    #[named] encoding: Option<Value>,
    #[named] errors: Option<Value>,
    #[named] newline: Option<Value>,
    #[named] line_buffering: Option<bool>,
    #[named] write_through: Option<bool>,
) -> Result<()> {
    const FUNCTION: &str = "TextIOWrapper";
    this.set_buffer(Value::NULL);
    let encoding = text_encoding(cx, encoding.unwrap_or(NONE), Some(1))?;
    let configuration = Configuration {
        encoding: optional_text(FUNCTION, "encoding", Some(encoding))?.expect("it has a default"),
        errors: optional_text(FUNCTION, "errors", errors)?.unwrap_or_else(|| Str::interned("strict")),
        newline: parse_newline(FUNCTION, newline)?,
        line_buffering: line_buffering == Some(true),
        write_through: write_through == Some(true),
    };
    this.attach(cx, buffer, configuration).map(|()| crate::finalizing::watch(this.value()))
}

#[collects]
fn flag_or(cx: Cx, given: Option<Value>, former: bool) -> Result<bool> {
    if let Some(flag) = present(given) { Ok(to_index(cx, flag)? > 0) } else { Ok(former) }
}

#[builtin]
pub(super) fn reconfigure(
    cx: Cx,
    this: Wrapper,
    #[keyword] encoding: Option<Value>,
    #[keyword] errors: Option<Value>,
    #[keyword] newline: Option<Value>,
    #[keyword] line_buffering: Option<Value>,
    #[keyword] write_through: Option<Value>,
) -> Result<()> {
    const FUNCTION: &str = "reconfigure";
    let (encoding, errors) =
        (optional_text(FUNCTION, "encoding", encoding)?, optional_text(FUNCTION, "errors", errors)?);
    let ending = if newline.is_some() { parse_newline(FUNCTION, newline)? } else { this.with(|state| state.newline) };
    let changes_codec = encoding.is_some() || errors.is_some() || newline.is_some();
    if changes_codec && this.decoded().is_some() {
        return Err(unsupported_operation(
            "It is not possible to set the encoding or newline of stream after the first read",
        ));
    }
    let line_buffering = flag_or(cx, line_buffering, this.with(|state| state.line_buffering))?;
    let write_through = flag_or(cx, write_through, this.with(|state| state.write_through))?;
    ask(cx, this.value(), "flush")?;
    if !changes_codec {
        this.with(|state| (state.line_buffering, state.write_through) = (line_buffering, write_through));
        return Ok(());
    }
    let buffer = this.attached()?;
    let errors = errors.or(this.errors().filter(|_| encoding.is_none())).unwrap_or_else(|| Str::interned("strict"));
    let encoding = encoding.or(this.encoding()).expect("it is initialized");
    this.configure(cx, buffer, Configuration { encoding, errors, newline: ending, line_buffering, write_through })?;
    this.skip_mark(cx, buffer)
}
