//! Writing JSON. Invariant: a container is read by position or from a copy, so a hook that changes it does no harm.

use super::strings;
use crate::builder::TextBuilder;
use crate::noted;
use sidewinder_builtins::{call_named, digit_limit};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) -> Class {
    Class::builtin(cx, ClassSpec::of::<JsonEncoder>("_json.Encoder").sealed(), definitions![new, encode])
}

#[object]
struct JsonEncoder {
    #[immutable]
    finds_cycles: bool,
    #[immutable]
    default: Value,
    /// Turns a string into its literal.
    #[immutable]
    quote: Value,
    #[immutable]
    indent: Value,
    #[immutable]
    key_separator: Str,
    #[immutable]
    item_separator: Str,
    #[immutable]
    sorts_keys: bool,
    #[immutable]
    skips_keys: bool,
    #[immutable]
    allows_nan: bool,
}

sidewinder_core::builtin_handles!(JsonEncoder "_json.Encoder");

#[builtin(static_method, name = "__new__")]
#[allow(clippy::too_many_arguments, reason = "Python's has as many")]
fn new(
    _class: Class,
    #[named] markers: Value,
    #[named] default: Value,
    #[named] encoder: Value,
    #[named] indent: Value,
    #[named] key_separator: Str,
    #[named] item_separator: Str,
    #[named] sort_keys: bool,
    #[named] skipkeys: bool,
    #[named] allow_nan: bool,
) -> Result<JsonEncoder> {
    if markers != NONE && Dict::of(markers).is_none() {
        return Err(Type::TypeError.error_about("make_encoder() argument 1 must be dict or None, not {}", markers));
    }
    Ok(JsonEncoder::new(
        markers != NONE,
        default,
        encoder,
        indent,
        key_separator,
        item_separator,
        sort_keys,
        skipkeys,
        allow_nan,
    ))
}

#[builtin(name = "__call__")]
fn encode(cx: Cx, this: JsonEncoder, obj: Value, level: i64) -> Result<Tuple> {
    let indent = Some(this.indent()).filter(|&indent| indent != NONE);
    let indent =
        indent.map(|indent| Str::of(indent).ok_or_else(|| Type::TypeError.error_about("must be str, not {}", indent)));
    let own_quote = Builtin::of(this.quote()).map(|builtin| builtin.definition().signature.name);
    let is_ascii = own_quote.filter(|name| name.starts_with("encode_basestring")).map(|name| name.ends_with("ascii"));
    let (output, level) = (TextBuilder::default(), level.max(0) as usize);
    let mut writer =
        Writer { encoder: this, indent: indent.transpose()?, is_ascii, output, level, enclosing: Vec::new() };
    writer.value(cx, obj)?;
    Ok(Tuple::new(&[writer.output.take().value()]))
}

/// With its separator.
const USUAL_VALUE_LENGTH: usize = 64;
/// A cycle that starts within so many levels is found at once.
const SEARCHED_LEVELS: usize = 256;

#[derive(Root)]
struct Writer {
    encoder: JsonEncoder,
    indent: Option<Str>,
    /// `None` unless strings are quoted by one of this module's own functions.
    is_ascii: Option<bool>,
    output: TextBuilder,
    level: usize,
    /// The objects that are being written.
    enclosing: Vec<Value>,
}

#[collects]
impl Writer {
    /// Deeper down, it compares only with the last level that is a power of two. A cycle comes round to that in time.
    fn is_inside(&self, value: Value) -> bool {
        let (depth, enclosing) = (self.enclosing.len(), &self.enclosing);
        enclosing[..depth.min(SEARCHED_LEVELS)].contains(&value)
            || depth > SEARCHED_LEVELS && enclosing[(1 << depth.ilog2()) - 1] == value
    }

    /// Writes a constant or a number, and says whether it is one.
    fn scalar(&mut self, value: Value) -> Result<bool> {
        let output = &mut self.output;
        match (value, as_float(value)) {
            (NONE, _) => output.push_latin1(b"null"),
            (TRUE, _) => output.push_latin1(b"true"),
            (FALSE, _) => output.push_latin1(b"false"),
            (_, Some(x)) if x.is_finite() => output.push_latin1(sidewinder_text::float::repr(x).as_bytes()),
            (_, Some(x)) if !self.encoder.allows_nan() => {
                let shown = sidewinder_text::float::repr(x);
                return Err(
                    Type::ValueError.error(format!("Out of range float values are not JSON compliant: {shown}"))
                );
            }
            (_, Some(x)) if x.is_nan() => output.push_latin1(b"NaN"),
            (_, Some(x)) => output.push_latin1(if x > 0.0 { b"Infinity" } else { b"-Infinity" }),
            _ if let Some(n) = value.int() => output.push_latin1(itoa::Buffer::new().format(n).as_bytes()),
            _ if let Some(n) = as_big(value) => {
                output.push_latin1(sidewinder_text::int::repr(&n, digit_limit())?.as_bytes())
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline(always)]
    fn string(&mut self, cx: Cx, text: Str) -> Result<()> {
        if let Some(is_ascii) = self.is_ascii {
            return strings::write(&mut self.output, text, is_ascii);
        }
        let literal = call_1(cx, self.encoder.quote(), text.value())?;
        let complaint = || Type::TypeError.error_about("encoder() must return a string, not {}", literal);
        let literal = Str::of(literal).ok_or_else(complaint)?;
        self.output.make_room(literal.length()).map(|()| self.output.push_str(literal))
    }

    fn value(&mut self, cx: Cx, value: Value) -> Result<()> {
        self.output.make_room(USUAL_VALUE_LENGTH)?;
        if let Some(text) = Str::of(value) {
            return self.string(cx, text);
        } else if self.scalar(value)? {
            return Ok(());
        }
        let level = deeper();
        if self.encoder.finds_cycles() && (self.is_inside(value) || level.is_err() && self.enclosing.contains(&value)) {
            return Err(Type::ValueError.error("Circular reference detected"));
        }
        let _deeper = level?;
        self.enclosing.push(value);
        if let Some(list) = List::exactly(value) {
            self.array(cx, value, list)?;
        } else if List::of(value).is_some() || Tuple::of(value).is_some() {
            let items = List::collect(cx, value)?;
            self.array(cx, value, items)?;
        } else if let Some(dict) = Dict::of(value) {
            self.object(cx, dict)?;
        } else {
            let substitute = call_1(cx, self.encoder.default(), value)?;
            if let Err(error) = self.value(cx, substitute) {
                return Err(noted(cx, error, value, "object".into()));
            }
        }
        self.enclosing.pop();
        Ok(())
    }

    fn new_line(&mut self) {
        if let Some(indent) = self.indent {
            self.output.push_latin1(b"\n");
            (0..self.level).for_each(|_| self.output.push_str(indent));
        }
    }

    fn open(&mut self, bracket: u8) {
        self.output.push(bracket.into());
        self.level += 1;
    }

    fn begin_item(&mut self, earlier_count: usize) {
        if earlier_count > 0 {
            self.output.push_str(self.encoder.item_separator());
        }
        self.new_line();
    }

    fn close(&mut self, bracket: u8, count: usize) {
        self.level -= 1;
        if count > 0 {
            self.new_line();
        }
        self.output.push(bracket.into());
    }

    fn array(&mut self, cx: Cx, container: Value, items: List) -> Result<()> {
        self.open(b'[');
        let mut count = 0;
        while count < items.length() {
            self.begin_item(count);
            if let Err(error) = self.value(cx, items.get(count)) {
                return Err(noted(cx, error, container, format!("item {count}")));
            }
            count += 1;
        }
        self.close(b']', count);
        Ok(())
    }

    fn object(&mut self, cx: Cx, dict: Dict) -> Result<()> {
        let is_plain = Dict::exactly(dict.value()).is_some() && !self.encoder.sorts_keys();
        let entries: Vec<(Value, Value)> = if is_plain || dict.length() == 0 {
            dict.to_vec()
        } else {
            entries_of(cx, dict, self.encoder.sorts_keys())?
        };
        self.open(b'{');
        let mut count = 0;
        for (key, value) in entries {
            let Some(name) = self.name_for(key)? else { continue };
            self.begin_item(count);
            self.string(cx, name)?;
            self.output.push_str(self.encoder.key_separator());
            if let Err(error) = self.value(cx, value) {
                let shown = to_repr(cx, key)?;
                return Err(noted(cx, error, dict.value(), format!("item {shown}")));
            }
            count += 1;
        }
        self.close(b'}', count);
        Ok(())
    }

    /// `None` if the entry is to be left out.
    fn name_for(&mut self, key: Value) -> Result<Option<Str>> {
        if let Some(name) = Str::of(key) {
            return Ok(Some(name));
        }
        let document = std::mem::take(&mut self.output);
        let is_scalar = self.scalar(key)?;
        let name = std::mem::replace(&mut self.output, document).take();
        if !is_scalar && !self.encoder.skips_keys() {
            return Err(Type::TypeError.error_about("keys must be str, int, float, bool or None, not {}", key));
        }
        Ok(is_scalar.then_some(name))
    }
}

#[collects]
fn entries_of(cx: Cx, dict: Dict, is_sorted: bool) -> Result<Vec<(Value, Value)>> {
    let items = List::collect(cx, call_named(cx, dict.value(), "items", Vec::new())?)?;
    if is_sorted {
        call_named(cx, items.value(), "sort", Vec::new())?;
    }
    let entry = |item| Tuple::of(item).filter(|pair| pair.len() == 2).map(|pair| (pair.get(0), pair.get(1)));
    items
        .to_vec()
        .into_iter()
        .map(entry)
        .collect::<Option<_>>()
        .ok_or_else(|| Type::ValueError.error("items must return 2-tuples"))
}
