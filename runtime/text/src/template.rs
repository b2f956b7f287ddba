//! The templates of `str.format`. Invariant: parsing never fails. A mistake is kept at its place among the pieces,
//! because Python reports it only after formatting the fields before it.

use crate::cursor::Cursor;
use crate::{Error, Result, lossy_char, shown};

/// A specification may hold fields, but theirs may not.
const MAX_NESTING: usize = 1;

#[derive(Clone, Debug)]
pub enum Piece {
    Literal(Vec<u32>),
    Field(Field),
    /// Always the last piece of its list.
    Malformed(Error),
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Automatic numbering is already resolved.
    pub argument: Key,
    /// Applied in order; only the last can be an error.
    pub accessors: Vec<Result<Accessor>>,
    pub conversion: Result<Option<Conversion>>,
    /// Formatting these pieces gives the field's format specification.
    pub spec: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Index(usize),
    Name(Vec<u32>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Accessor {
    Attribute(Vec<u32>),
    Item(Key),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Str,
    Repr,
    Ascii,
}

enum Numbering {
    Undecided,
    Manual,
    Automatic { next: usize },
}

impl Numbering {
    fn resolve(&mut self, key: Key) -> Result<Key> {
        let switch = |from: &str, to: &str| Err(Error::Value(format!("cannot switch from {from} to {to}")));
        let (manual, automatic) = ("manual field specification", "automatic field numbering");
        let index = match (&key, &*self) {
            (Key::Name(name), _) if !name.is_empty() => return Ok(key),
            (Key::Index(_), Self::Automatic { .. }) => return switch(automatic, manual),
            (Key::Index(_), _) => {
                *self = Self::Manual;
                return Ok(key);
            }
            (Key::Name(_), Self::Manual) => return switch(manual, automatic),
            (Key::Name(_), Self::Undecided) => 0,
            (Key::Name(_), Self::Automatic { next }) => *next,
        };
        *self = Self::Automatic { next: index + 1 };
        Ok(Key::Index(index))
    }
}

pub fn parse(text: &[u32]) -> Vec<Piece> {
    parse_nested(text, &mut Numbering::Undecided, 0)
}

fn parse_nested(text: &[u32], numbering: &mut Numbering, depth: usize) -> Vec<Piece> {
    if depth > MAX_NESTING {
        return vec![Piece::Malformed(Error::value("Max string recursion exceeded"))];
    }
    let mut cursor = Cursor { rest: text };
    let mut pieces = Vec::new();
    while !cursor.rest.is_empty() && !matches!(pieces.last(), Some(Piece::Malformed(_))) {
        pieces.push(match cursor.eat_any("{}") {
            None => Piece::Literal(cursor.take_while(|next| !matches!(next, '{' | '}')).to_vec()),
            Some(brace) if cursor.eat(brace) => Piece::Literal(vec![brace.into()]),
            Some('{') if !cursor.rest.is_empty() => {
                parse_field(&mut cursor, numbering, depth).map_or_else(Piece::Malformed, Piece::Field)
            }
            Some(brace) => Piece::Malformed(Error::Value(format!("Single '{brace}' encountered in format string"))),
        });
    }
    pieces
}

fn parse_field(cursor: &mut Cursor, numbering: &mut Numbering, depth: usize) -> Result<Field> {
    let mut in_brackets = false;
    let name = cursor.take_while(|next| {
        in_brackets = if in_brackets { next != ']' } else { next == '[' };
        in_brackets || !matches!(next, '{' | '}' | ':' | '!')
    });
    let (conversion, spec) = split_conversion_and_spec(cursor)?;
    let mut name = Cursor { rest: name };
    let argument = numbering.resolve(key(take_name(&mut name))?)?;
    let mut accessors = Vec::new();
    while !name.rest.is_empty() && !matches!(accessors.last(), Some(Err(_))) {
        accessors.push(parse_accessor(&mut name));
    }
    let spec = if spec.contains(&'{'.into()) {
        parse_nested(spec, numbering, depth + 1)
    } else if spec.is_empty() {
        Vec::new()
    } else {
        vec![Piece::Literal(spec.to_vec())]
    };
    Ok(Field { argument, accessors, conversion: conversion.map(parse_conversion).transpose(), spec })
}

/// Consumes what follows a field's name, up to and including its closing brace.
fn split_conversion_and_spec<'a>(cursor: &mut Cursor<'a>) -> Result<(Option<u32>, &'a [u32])> {
    let conversion = match cursor.next_code().map(lossy_char) {
        None => return Err(Error::value("expected '}' before end of string")),
        Some('{') => return Err(Error::value("unexpected '{' in field name")),
        Some('}') => return Ok((None, &[])),
        Some('!') => {
            let letter = cursor.next_code();
            if letter.is_none() {
                return Err(Error::value("end of string while looking for conversion specifier"));
            }
            if !cursor.eat(':') && cursor.peek().is_some_and(|next| next != '}') {
                return Err(Error::value("expected ':' after conversion specifier"));
            }
            letter.filter(|&letter| letter != 0)
        }
        Some(_) => None,
    };
    let spec = cursor.take_bracketed('{', '}').ok_or_else(|| Error::value("unmatched '{' in format spec"))?;
    Ok((conversion, spec))
}

fn parse_conversion(letter: u32) -> Result<Conversion> {
    match lossy_char(letter) {
        's' => Ok(Conversion::Str),
        'r' => Ok(Conversion::Repr),
        'a' => Ok(Conversion::Ascii),
        _ => Err(Error::Value(format!("Unknown conversion specifier {}", shown(letter)))),
    }
}

fn parse_accessor(cursor: &mut Cursor) -> Result<Accessor> {
    let (name, accessor) = if cursor.eat('.') {
        let name = take_name(cursor);
        (name, Accessor::Attribute(name.to_vec()))
    } else if cursor.eat('[') {
        let name = cursor.take_while(|next| next != ']');
        if !cursor.eat(']') {
            return Err(Error::value("Missing ']' in format string"));
        }
        (name, Accessor::Item(key(name)?))
    } else {
        return Err(Error::value("Only '.' or '[' may follow ']' in format field specifier"));
    };
    if name.is_empty() { Err(Error::value("Empty attribute in format string")) } else { Ok(accessor) }
}

fn take_name<'a>(cursor: &mut Cursor<'a>) -> &'a [u32] {
    cursor.take_while(|next| !matches!(next, '.' | '['))
}

fn key(name: &[u32]) -> Result<Key> {
    let mut cursor = Cursor { rest: name };
    Ok(match cursor.number()? {
        Some(index) if cursor.rest.is_empty() => Key::Index(index),
        _ => Key::Name(name.to_vec()),
    })
}
