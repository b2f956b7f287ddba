//! Reading the pieces of one token. Invariant: running out of text is never a fault, since more may come.

use super::faults::Fault;

pub(super) enum Stop {
    Incomplete,
    /// With its offset, unless that is the token's.
    Fault(Fault, Option<usize>),
    Unsupported(&'static str),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault, None)
    }
}

pub(super) type Parsed<T> = Result<T, Stop>;

pub(super) enum Reference<'a> {
    Character(char),
    Entity(&'a str),
}

pub(super) fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r')
}

pub(super) fn is_legal(character: char) -> bool {
    is_space(character) || !matches!(character, ..' ' | '\u{fffe}' | '\u{ffff}')
}

fn starts_name(character: char) -> bool {
    matches!(u32::from(character),
        0x3a | 0x41..=0x5a | 0x5f | 0x61..=0x7a | 0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x2ff | 0x370..=0x37d | 0x37f..=0x1fff
        | 0x200c..=0x200d | 0x2070..=0x218f | 0x2c00..=0x2fef | 0x3001..=0xd7ff | 0xf900..=0xfdcf | 0xfdf0..=0xfffd
        | 0x1_0000..=0xe_ffff)
}

pub(super) fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(u32::from(character), 0x2d..=0x2e | 0x30..=0x39 | 0xb7 | 0x300..=0x36f | 0x203f..=0x2040)
}

/// Every line ends in a line feed.
pub(super) fn with_plain_breaks(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Whether no more text will come.
    pub is_last: bool,
}

impl<'a> Cursor<'a> {
    pub fn over(text: &'a str) -> Cursor<'a> {
        Cursor { text, at: 0, is_last: true }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn fault<T>(&self, fault: Fault) -> Parsed<T> {
        Err(Stop::Fault(fault, Some(self.at)))
    }

    pub fn peek(&self) -> Parsed<char> {
        self.rest().chars().next().ok_or(Stop::Incomplete)
    }

    pub fn eat(&mut self, word: &str) -> Parsed<bool> {
        if self.rest().starts_with(word) {
            self.at += word.len();
            Ok(true)
        } else if word.starts_with(self.rest()) {
            Err(Stop::Incomplete)
        } else {
            Ok(false)
        }
    }

    pub fn expect(&mut self, word: &str, otherwise: Fault) -> Parsed<()> {
        if self.eat(word)? { Ok(()) } else { self.fault(otherwise) }
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|character| !is_wanted(character)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Says whether there was any.
    pub fn skip_space(&mut self) -> bool {
        !self.take_while(is_space).is_empty()
    }

    pub fn expect_space(&mut self, otherwise: Fault) -> Parsed<()> {
        if is_space(self.peek()?) && self.skip_space() { Ok(()) } else { self.fault(otherwise) }
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        if starts_name(self.peek()?) { self.name_token() } else { self.fault(Fault::InvalidToken) }
    }

    pub fn name_token(&mut self) -> Parsed<&'a str> {
        let token = self.take_while(continues_name);
        self.peek()?;
        if token.is_empty() { self.fault(Fault::InvalidToken) } else { Ok(token) }
    }

    /// Moves past `end`.
    pub fn until(&mut self, end: &str) -> Parsed<&'a str> {
        let (taken, _) = self.rest().split_once(end).ok_or(Stop::Incomplete)?;
        self.at += taken.len() + end.len();
        Ok(taken)
    }

    pub fn quoted(&mut self, otherwise: Fault) -> Parsed<&'a str> {
        for quote in ["\"", "'"] {
            if self.eat(quote)? {
                return self.until(quote);
            }
        }
        self.fault(otherwise)
    }

    /// After the `&`.
    pub fn reference(&mut self) -> Parsed<Reference<'a>> {
        if !self.eat("#")? {
            let name = self.name()?;
            return self.expect(";", Fault::InvalidToken).and(Ok(Reference::Entity(name)));
        }
        let radix = if self.eat("x")? { 16 } else { 10 };
        let digits = self.take_while(|digit| digit.is_digit(radix));
        if self.peek()? != ';' || digits.is_empty() {
            return self.fault(Fault::InvalidToken);
        }
        self.at += 1;
        let character = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32).filter(|&code| is_legal(code));
        character.map(Reference::Character).ok_or(Fault::BadCharRef.into())
    }
}
