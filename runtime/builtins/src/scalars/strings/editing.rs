//! Trimming, padding and translating strings.

use super::spans::trimmed;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![strip, lstrip, rstrip, ljust, rjust, center, zfill, expandtabs, translate, maketrans];

fn trim(method: &str, text: Str, characters: Option<Value>, ends: [bool; 2]) -> Result<Str> {
    let complaint = || Type::TypeError.error(format!("{method} arg must be None or str"));
    let characters = characters.filter(|&given| given != NONE).map(|given| Str::of(given).ok_or_else(complaint));
    Ok(text.substring(trimmed(text, characters.transpose()?, ends)))
}

#[builtin(writes())]
fn strip(this: Str, characters: Option<Value>) -> Result<Str> {
    trim("strip", this, characters, [true, true])
}

#[builtin(writes())]
fn lstrip(this: Str, characters: Option<Value>) -> Result<Str> {
    trim("lstrip", this, characters, [true, false])
}

#[builtin(writes())]
fn rstrip(this: Str, characters: Option<Value>) -> Result<Str> {
    trim("rstrip", this, characters, [false, true])
}

/// `on_left` says how much of the padding goes there.
fn pad(text: Str, width: i64, fill: Option<Value>, on_left: impl FnOnce(usize) -> usize) -> Result<Str> {
    let fill = fill.unwrap_or_else(|| Str::character(' '.into()).value());
    let complaint = || Type::TypeError.error_about("The fill character must be a unicode character, not {}", fill);
    let fill = Str::of(fill).ok_or_else(complaint)?;
    if fill.length() != 1 {
        return Err(Type::TypeError.error("The fill character must be exactly one character long"));
    }
    let padding = (width.max(0) as usize).saturating_sub(text.length());
    let left = on_left(padding);
    Str::concatenate(&[fill.repeat(left)?, text, fill.repeat(padding - left)?])
}

#[builtin]
pub(in crate::scalars) fn ljust(this: Str, width: i64, fill: Option<Value>) -> Result<Str> {
    pad(this, width, fill, |_| 0)
}

#[builtin]
pub(in crate::scalars) fn rjust(this: Str, width: i64, fill: Option<Value>) -> Result<Str> {
    pad(this, width, fill, |padding| padding)
}

#[builtin]
pub(in crate::scalars) fn center(this: Str, width: i64, fill: Option<Value>) -> Result<Str> {
    pad(this, width, fill, |padding| padding / 2 + (padding & width as usize & 1))
}

#[builtin]
pub(in crate::scalars) fn zfill(this: Str, width: i64) -> Result<Str> {
    let sign = usize::from(this.codes().next().is_some_and(|code| code == u32::from('+') || code == u32::from('-')));
    let (digits, zero) = (this.substring(sign..this.length()), Str::character('0'.into()).value());
    Str::concatenate(&[this.substring(0..sign), rjust(digits, width.saturating_sub(sign as i64), Some(zero))?])
}

#[builtin]
pub(in crate::scalars) fn expandtabs(this: Str, #[named] tabsize: Option<i64>) -> Result<Str> {
    let size = i32::try_from(tabsize.unwrap_or(8));
    let size = size.map_err(|_| Type::OverflowError.error("Python int too large to convert to C int"))?.max(0) as usize;
    let (mut expanded, mut line_start) = (Vec::new(), 0);
    for code in super::spans::codes(this) {
        if code != u32::from('\t') {
            make_room(&mut expanded, 1)?;
            expanded.push(code);
        } else if size > 0 {
            let spaces = size - (expanded.len() - line_start) % size;
            make_room(&mut expanded, spaces)?;
            expanded.resize(expanded.len() + spaces, ' '.into());
        }
        if code == u32::from('\n') || code == u32::from('\r') {
            line_start = expanded.len();
        }
    }
    Ok(Str::from_units(&expanded))
}

fn key_of(code: u32) -> Value {
    from_length(code as usize)
}

/// Looks each character up once. `None` unless each stays, goes, or becomes another of one byte.
fn translate_narrow(text: Str, table: Dict) -> Option<Str> {
    let Units::Narrow(units) = text.units() else { return None };
    let image_of = |unit: u8| match table.try_get(key_of(unit.into())) {
        Value::NULL => Some(Some(unit)),
        NONE => Some(None),
        image if let Some(code) = image.int() => code.try_into().ok().map(Some),
        image => Str::exactly(image).filter(|image| image.length() == 1)?.code_at(0).try_into().ok().map(Some),
    };
    let (mut images, mut translated) = ([None; 256], Vec::with_capacity(units.len()));
    for &unit in units {
        let known = &mut images[usize::from(unit)];
        *known = known.or_else(|| image_of(unit));
        translated.extend((*known)?);
    }
    Some(Str::from_units(&translated))
}

#[builtin]
fn translate(cx: Cx, this: Str, table: Value) -> Result<Str> {
    check_size(this.length())?;
    if let Some(translated) = Dict::exactly(table).and_then(|table| translate_narrow(this, table)) {
        return Ok(translated);
    }
    let mut translated: Vec<u32> = Vec::new();
    for code in this.working_codes()? {
        if Dict::exactly(table).is_some_and(|table| table.try_get(key_of(code)).is_null()) {
            translated.push(code);
            continue;
        }
        match get_item(cx, table, key_of(code)) {
            Err(absent) if absent.is(Type::LookupError) => translated.push(code),
            Err(error) => return Err(error),
            Ok(NONE) => {}
            Ok(image) if let Some(text) = Str::of(image) => {
                make_room(&mut translated, text.length())?;
                translated.extend(text.codes());
            }
            Ok(image) if let Some(n) = as_big(image) => {
                let complaint = || Type::ValueError.error("character mapping must be in range(0x110000)");
                translated.push(u32::try_from(n).ok().filter(|&n| n <= char::MAX.into()).ok_or_else(complaint)?);
            }
            Ok(_) => return Err(Type::TypeError.error("character mapping must return integer, None or str")),
        }
    }
    Ok(Str::from_units(&translated))
}

fn entry_of((key, image): (Value, Value)) -> Result<(Value, Value)> {
    match Str::of(key) {
        Some(text) if text.length() == 1 => Ok((key_of(text.code_at(0)), image)),
        Some(_) => Err(Type::ValueError.error("string keys in translate table must be of length 1")),
        None if as_big(key).is_some() => Ok((key, image)),
        None => Err(Type::TypeError.error("keys in translate table must be strings or integers")),
    }
}

#[builtin(static_method)]
fn maketrans(cx: Cx, source: Value, images: Option<Str>, deleted: Option<Str>) -> Result<Dict> {
    let mut entries: Vec<(Value, Value)> = match (Dict::exactly(source), Str::of(source), images) {
        (Some(dict), _, None) => dict.to_vec().into_iter().map(entry_of).collect::<Result<_>>()?,
        (_, _, None) => {
            return Err(Type::TypeError.error("if you give only one argument to maketrans it must be a dict"));
        }
        (_, Some(keys), Some(images)) if keys.length() == images.length() => {
            keys.codes().map(key_of).zip(images.codes().map(key_of)).collect()
        }
        (_, Some(_), _) => {
            return Err(Type::ValueError.error("the first two maketrans arguments must have equal length"));
        }
        _ => {
            return Err(
                Type::TypeError.error("first maketrans argument must be a string if there is a second argument")
            );
        }
    };
    entries.extend(deleted.iter().flat_map(Str::codes).map(|code| (key_of(code), NONE)));
    let table = Dict::empty();
    for (key, image) in entries {
        table.insert(cx, key, image)?;
    }
    Ok(table)
}
