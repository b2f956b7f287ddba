//! Describes values and the objects that they reach. Invariant: no address and no NaN's payload appears.

use crate::shapes::{Entries, Floats, Ints, Node, Pairs, Singles, Slabs};
use sidewinder_backend::{ExitId, Type};
use sidewinder_gc::{Array, Value};

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub enum Token {
    Event(&'static str, u32),
    Exit(ExitId),
    Int(i64),
    Float(u64),
    /// Which operand's payload the result of arithmetic gets is not defined.
    Nan,
    Word(u64),
    /// Numbered in the order reached.
    Object(usize),
}

fn float_token(x: f64) -> Token {
    if x.is_nan() { Token::Nan } else { Token::Float(x.to_bits()) }
}

/// Describes the words, and then every object that they reach.
///
/// # Safety
/// Each word of type `Value` is a live one.
pub unsafe fn describe(words: impl IntoIterator<Item = (Type, u64)>, tokens: &mut Vec<Token>) {
    fn name(value: Value, reached: &mut Vec<Value>) -> Token {
        match (value.float(), value.object()) {
            (Some(x), _) => float_token(x),
            (_, None) => Token::Word(value.bits()),
            _ => Token::Object(reached.iter().position(|&known| known == value).unwrap_or_else(|| {
                reached.push(value);
                reached.len() - 1
            })),
        }
    }
    let (mut reached, mut next) = (Vec::new(), 0);
    tokens.extend(words.into_iter().map(|(ty, bits)| match ty {
        Type::Int | Type::Void => Token::Int(bits as i64),
        Type::Float => float_token(f64::from_bits(bits)),
        // SAFETY: the caller's promise.
        Type::Value => name(unsafe { Value::from_bits(bits) }, &mut reached),
    }));
    while let Some(&value) = reached.get(next) {
        next += 1;
        if let Some(n) = Node::of(value) {
            tokens.push(Token::Word(n.record().bits().into()));
            let narrow = [n.u8().into(), n.i8().into(), n.u16().into(), n.i16().into(), n.u32().into(), n.i32().into()];
            tokens.extend(narrow.map(Token::Int));
            tokens.extend([Token::Int(n.i64()), float_token(n.f64()), float_token(n.f32().into())]);
            tokens.extend([n.left(), n.right()].map(|field| name(field, &mut reached)));
        } else if let Some(ints) = Ints::exactly(value) {
            tokens.extend(ints.items().iter().map(Token::Word));
        } else if let Some(floats) = Floats::exactly(value) {
            tokens.extend(floats.items().iter().map(float_token));
        } else if let Some(singles) = Singles::exactly(value) {
            tokens.extend(singles.items().iter().map(|x| float_token(x.into())));
        } else if let Some(pairs) = Pairs::exactly(value) {
            tokens.extend(
                pairs.items().iter().flat_map(|pair| [Token::Int(pair.number), name(pair.content, &mut reached)]),
            );
        } else if let Some(entries) = Entries::exactly(value) {
            for entry in entries.items().iter() {
                tokens.extend([Token::Int(entry.hash.into()), float_token(entry.weight.into())]);
                tokens.extend([entry.key, entry.content].map(|field| name(field, &mut reached)));
            }
        } else if let Some(slabs) = Slabs::exactly(value) {
            tokens.extend(slabs.items().iter().map(|slab| name(slab.content, &mut reached)));
        } else {
            let array = Array::exactly(value).expect("a reference leads to an object of a known shape");
            tokens.extend(array.items().iter().map(|item| name(item, &mut reached)));
        }
    }
}
