//! Text that is put together piece by piece. Invariant: it takes a byte a character until a wider one comes.

use sidewinder_core::prelude::*;

#[derive(Default)]
pub(crate) struct TextBuilder {
    narrow: Vec<u8>,
    /// All of the text, once it is not empty.
    wide: Vec<u32>,
}

sidewinder_gc::root_as_nothing!(TextBuilder);

impl TextBuilder {
    #[inline]
    pub fn push(&mut self, code: u32) {
        match u8::try_from(code) {
            Ok(byte) if self.wide.is_empty() => self.narrow.push(byte),
            _ => {
                self.wide.extend(self.narrow.drain(..).map(u32::from));
                self.wide.push(code);
            }
        }
    }

    #[inline]
    pub fn push_latin1(&mut self, bytes: &[u8]) {
        if self.wide.is_empty() {
            self.narrow.extend_from_slice(bytes)
        } else {
            self.wide.extend(bytes.iter().map(|&byte| u32::from(byte)))
        }
    }

    pub fn push_str(&mut self, text: Str) {
        match text.units() {
            Units::Narrow(bytes) => self.push_latin1(bytes),
            _ => text.codes().for_each(|code| self.push(code)),
        }
    }

    /// For about so many characters more.
    #[inline]
    pub fn make_room(&mut self, more: usize) -> Result<()> {
        if self.wide.is_empty() { make_room(&mut self.narrow, more) } else { make_room(&mut self.wide, more) }
    }

    pub fn length(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> Str {
        let text = if self.wide.is_empty() { Str::from_units(&self.narrow) } else { Str::from_units(&self.wide) };
        self.narrow.clear();
        self.wide.clear();
        text
    }
}
