//! What a program reads and sets on a parser.

use super::dispatch::{METHODS, XmlParser};
use super::events::{HANDLER_NAMES, Handler};
use super::faults::Fault;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) -> Class {
    let class = Class::builtin(cx, ClassSpec::of::<XmlParser>("pyexpat.xmlparser").sealed(), METHODS);
    class.define(cx, FLAGS);
    class.define(cx, POSITIONS);
    class.define(
        cx,
        definitions![intern, buffer_size, set_buffer_size, buffer_used, error_code, context, base, set_base],
    );
    class.define(cx, definitions![set_parameter_parsing, use_foreign_dtd, defers, set_deferral]);
    class.define(cx, definitions![set_free_expansion, set_max_amplification]);
    Class::builtin(cx, ClassSpec::of::<HandlerSlot>("getset_descriptor").sealed(), definitions![get, set, delete]);
    for index in 0..HANDLER_NAMES.len() {
        class.set_own(cx, Str::interned(HANDLER_NAMES[index]), Some(HandlerSlot::new(index).value()));
    }
    class
}

#[object]
struct HandlerSlot {
    #[immutable]
    index: usize,
}

sidewinder_core::builtin_handles!(HandlerSlot "getset_descriptor");

#[builtin(name = "__get__")]
fn get(this: HandlerSlot, instance: Value, _owner: Option<Value>) -> Option<Value> {
    XmlParser::of(instance).map_or(Some(this.value()), |parser| non_null(parser.handlers().get(this.index())))
}

#[builtin(name = "__set__")]
fn set(cx: Cx, this: HandlerSlot, parser: XmlParser, function: Value) -> Result<()> {
    if this.index() == Handler::Text as usize {
        parser.flush_text(cx)?;
    }
    parser.handlers().set(this.index(), if function == NONE { Value::NULL } else { function });
    let present = (0..HANDLER_NAMES.len()).filter(|&index| !parser.handlers().get(index).is_null());
    let mask = present.fold(0, |mask, index| mask | 1 << index);
    parser.with(|state| state.settings.handlers = mask);
    Ok(())
}

fn cannot_delete() -> Exception {
    Type::RuntimeError.error("Cannot delete attribute")
}

#[builtin(name = "__delete__")]
fn delete(_slot: HandlerSlot, _parser: Value) -> Result<()> {
    Err(cannot_delete())
}

macro_rules! flags {
    ($($name:literal: $get:ident $set:ident, |$this:ident, $flag:ident| $read:expr, $write:expr;)*) => {
        $(
            #[builtin(getter, name = $name)]
            fn $get($this: XmlParser) -> bool {
                $read
            }

            #[builtin(setter, name = $name)]
            fn $set(cx: Cx, $this: XmlParser, given: Option<bool>) -> Result<()> {
                let $flag = given.ok_or_else(cannot_delete)?;
                if !$flag && $name == "buffer_text" {
                    $this.flush_text(cx)?;
                }
                $write;
                Ok(())
            }
        )*
        const FLAGS: &[Definition] = definitions![$($get, $set),*];
    };
}

flags! {
    "buffer_text": joins join, |this, flag| this.joins_text(), this.set_joins_text(flag);
    "ordered_attributes": orders order, |this, flag| this.orders_attributes(), this.set_orders_attributes(flag);
    "specified_attributes": omits omit, |this, flag|
        this.with(|parser| parser.settings.omits_defaults), this.with(|parser| parser.settings.omits_defaults = flag);
    "namespace_prefixes": prefixes prefix, |this, flag|
        this.with(|parser| parser.settings.reports_prefixes), this.with(|parser| parser.settings.reports_prefixes = flag);
}

macro_rules! positions {
    ($($current:ident $current_name:literal, $error:ident $error_name:literal: $field:ident + $first:literal;)*) => {
        $(
            #[builtin(getter, name = $current_name)]
            fn $current(this: XmlParser) -> usize {
                this.with(|parser| parser.location().$field + $first)
            }

            #[builtin(getter, name = $error_name)]
            fn $error(this: XmlParser) -> usize {
                $current(this)
            }
        )*
        const POSITIONS: &[Definition] = definitions![$($current, $error),*];
    };
}

positions! {
    line "CurrentLineNumber", error_line "ErrorLineNumber": lines_before + 1;
    column "CurrentColumnNumber", error_column "ErrorColumnNumber": column + 0;
    byte_index "CurrentByteIndex", error_byte_index "ErrorByteIndex": byte_index + 0;
}

#[builtin(getter, name = "ErrorCode")]
fn error_code(this: XmlParser) -> usize {
    this.with(|parser| parser.fault.filter(|&fault| fault != Fault::Finished).map_or(0, Fault::number))
}

#[builtin(getter)]
fn intern(this: XmlParser) -> Option<Dict> {
    this.interned()
}

#[builtin(getter)]
fn buffer_used(this: XmlParser) -> usize {
    this.with_text(|text| text.len())
}

#[builtin(getter)]
fn buffer_size(this: XmlParser) -> usize {
    this.buffer_size()
}

#[builtin(setter, name = "buffer_size")]
fn set_buffer_size(cx: Cx, this: XmlParser, size: Option<Value>) -> Result<()> {
    let size = size.ok_or_else(cannot_delete)?;
    as_big(size).ok_or_else(|| Type::TypeError.error("buffer_size must be an integer"))?;
    match to_index(cx, size)? {
        ..=0 => Err(Type::ValueError.error("buffer_size must be greater than zero")),
        same if same as usize == this.buffer_size() => Ok(()),
        large if large > i32::MAX.into() => {
            Err(Type::ValueError.error(format!("buffer_size must not be greater than {}", i32::MAX)))
        }
        other => this.flush_text(cx).map(|()| this.set_buffer_size(other as usize)),
    }
}

#[builtin(name = "GetInputContext")]
fn context(this: XmlParser) -> Option<Bytes> {
    this.is_parsing().then(|| this.with(|parser| Bytes::new(parser.context().as_bytes())))
}

#[builtin(name = "GetBase")]
fn base(this: XmlParser) -> Option<Str> {
    this.with(|parser| parser.settings.base.as_deref().map(Str::from_text))
}

#[builtin(name = "SetBase")]
fn set_base(this: XmlParser, location: Str) {
    this.with(|parser| parser.settings.base = Some(location.to_string()));
}

/// Says whether it was in time.
#[builtin(name = "SetParamEntityParsing")]
fn set_parameter_parsing(this: XmlParser, flag: i64) -> usize {
    this.with(|parser| (!parser.has_begun).then(|| parser.settings.parameter_entity_parsing = flag).is_some().into())
}

#[builtin(name = "UseForeignDTD")]
fn use_foreign_dtd(this: XmlParser, flag: Option<bool>) {
    this.with(|parser| parser.settings.uses_foreign_dtd = flag != Some(false));
}

#[builtin(name = "GetReparseDeferralEnabled")]
fn defers(this: XmlParser) -> bool {
    this.with(|parser| parser.settings.defers)
}

#[builtin(name = "SetReparseDeferralEnabled")]
fn set_deferral(this: XmlParser, flag: bool) {
    this.with(|parser| parser.settings.defers = flag);
}

#[builtin(name = "SetBillionLaughsAttackProtectionActivationThreshold")]
fn set_free_expansion(this: XmlParser, threshold: i64) -> Result<()> {
    let size = usize::try_from(threshold).map_err(|_| Type::ValueError.error("Cannot convert negative int"))?;
    this.with(|parser| parser.settings.free_expansion = size);
    Ok(())
}

#[builtin(name = "SetBillionLaughsAttackProtectionMaximumAmplification")]
fn set_max_amplification(this: XmlParser, max_factor: f64) -> Result<()> {
    if max_factor.is_nan() || max_factor < 1.0 {
        return Err(super::ERROR.error("'max_factor' must be at least 1.0"));
    }
    this.with(|parser| parser.settings.max_amplification = max_factor);
    Ok(())
}
