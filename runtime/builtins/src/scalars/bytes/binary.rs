//! Reading `bytes` and `bytearray` alike, and taking bytes-like arguments.

use super::array::ByteArray;
use super::view::MemoryView;
use crate::scalars::strings::spans::Text;
use sidewinder_core::prelude::*;
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

#[derive(Clone, Copy, Data, Root)]
pub(in crate::scalars) struct Binary {
    either: Value,
    /// The same object unless it is a `ByteArray`, as a handle that its contents can be borrowed from.
    bytes: Option<Bytes>,
}

#[traced]
impl Binary {
    #[inline(always)]
    pub fn of(value: Value) -> Option<Binary> {
        let bytes = Bytes::of(value);
        if bytes.is_some() || ByteArray::of(value).is_some() { Some(Binary { either: value, bytes }) } else { None }
    }

    #[inline(always)]
    fn array(self) -> ByteArray {
        let Some(array) = ByteArray::of(self.either) else { unreachable!("it is not `bytes`") };
        array
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        if let Some(bytes) = self.bytes { bytes.len() } else { self.array().length() }
    }

    /// `index` is below the size.
    #[inline(always)]
    pub fn get(self, index: usize) -> u8 {
        if let Some(bytes) = self.bytes { bytes.get(index) } else { self.array().get(index) }
    }
}

impl From<Bytes> for Binary {
    fn from(bytes: Bytes) -> Binary {
        Binary { either: bytes.value(), bytes: Some(bytes) }
    }
}

impl From<ByteArray> for Binary {
    fn from(array: ByteArray) -> Binary {
        Binary { either: array.value(), bytes: None }
    }
}

#[traced]
impl FromValue for Binary {
    const EXPECTED: &'static str = "bytes";

    #[inline(always)]
    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Binary::of(value))
    }
}

impl Binary {
    /// Any bytes-like argument. What is not `bytes` or a `bytearray` is copied, and must be contiguous.
    pub fn like(value: Value) -> Result<Binary> {
        let complaint = || Type::TypeError.error_about("a bytes-like object is required, not '{}'", value);
        Binary::try_like(value)?.ok_or_else(complaint)
    }

    pub fn try_like(value: Value) -> Result<Option<Binary>> {
        if let Some(binary) = Binary::of(value) {
            return Ok(Some(binary));
        }
        let Some(view) = MemoryView::onto(value)? else {
            let is_lender = super::lending::method_of(value).is_some();
            return if is_lender {
                Err(unsupported("an object with its own __buffer__ as this argument"))
            } else {
                Ok(None)
            };
        };
        view.require_contiguous()?;
        Ok(Some(Binary::from(fixed(&view.to_vec())?)))
    }

    /// Like `try_like`, for callers that treat a released or scattered view as no buffer.
    pub fn if_readable(value: Value) -> Result<Option<Binary>> {
        let is_unreadable = MemoryView::of(value).is_some_and(|view| view.is_released() || !view.is_contiguous());
        if is_unreadable { Ok(None) } else { Binary::try_like(value) }
    }

    pub fn value(self) -> Value {
        self.either
    }

    pub fn is_mutable(self) -> bool {
        self.bytes.is_none()
    }

    pub fn kind(self) -> &'static str {
        if self.is_mutable() { "bytearray" } else { "bytes" }
    }

    pub fn run(&self, span: Range<usize>) -> Cow<'_, [u8]> {
        match &self.bytes {
            Some(bytes) => Cow::Borrowed(&bytes.bytes()[span]),
            None => self.array().with_cells(span, |cells| cells.iter().map(Cell::get).collect()),
        }
    }

    pub fn contents(&self) -> Cow<'_, [u8]> {
        self.run(0..self.size())
    }

    pub fn to_vec(self) -> Vec<u8> {
        self.contents().into_owned()
    }

    /// The string with a character for each byte.
    pub fn to_latin1(self) -> Str {
        Str::from_units(&self.contents())
    }

    /// A new object of the same kind.
    pub fn holding(self, bytes: &[u8]) -> Result<Value> {
        Ok(if self.is_mutable() { ByteArray::from_slice(bytes)?.value() } else { fixed(bytes)?.value() })
    }

    pub fn part(self, span: Range<usize>) -> Result<Value> {
        match Bytes::exactly(self.value()) {
            Some(whole) if span.len() == whole.len() => Ok(whole.value()),
            _ => self.holding(&self.run(span)),
        }
    }
}

impl Text for Binary {
    fn length(self) -> usize {
        self.size()
    }

    fn code_at(self, index: usize) -> u32 {
        self.get(index).into()
    }

    fn narrow(&self, span: Range<usize>) -> Option<Cow<'_, [u8]>> {
        Some(self.run(span))
    }

    fn is_space(code: u32) -> bool {
        matches!(code, 0x09..=0x0d | 0x20)
    }

    fn is_line_break(code: u32) -> bool {
        matches!(code, 0x0a | 0x0d)
    }
}

pub(super) fn fixed(bytes: &[u8]) -> Result<Bytes> {
    Bytes::try_new(bytes).ok_or_else(memory_error)
}

/// The contents of a `bytes`, a `bytearray`, an array or a contiguous `memoryview`. Anything else raises as it does in CPython.
pub fn copy_bytes(value: Value) -> Result<Vec<u8>> {
    Ok(Binary::like(value)?.to_vec())
}

pub(super) const BYTE_RANGE: &str = "byte must be in range(0, 256)";

#[traced]
#[inline(always)]
pub(super) fn to_byte(cx: Cx, value: Value, complaint: &'static str) -> Result<u8> {
    let integer = if value.int().is_some() { value } else { to_integer(cx, value)? };
    match integer.int() {
        Some(n) if (n as u64) < 256 => Ok(n as u8),
        _ => Err(Type::ValueError.fixed_error(complaint)),
    }
}
