//! Replays `cases.tsv`, in which every answer is CPython 3.14's. `generate.py` writes it and describes its columns.

use dashu_int::IBig;
use sidewinder_text::int::DEFAULT_DIGIT_LIMIT as LIMIT;
use sidewinder_text::{Error, Result, chars, float, format, hash, int, parse, percent, repr, template};

fn codes(text: impl ToString) -> Vec<u32> {
    text.to_string().chars().map(u32::from).collect()
}

fn text(column: &str) -> Vec<u32> {
    let decode =
        |(index, part)| if index % 2 == 0 { codes(part) } else { vec![u32::from_str_radix(part, 16).unwrap()] };
    column.split('`').enumerate().flat_map(decode).collect()
}

fn escape(text: &[u32]) -> String {
    let encode = |&code: &u32| match char::from_u32(code) {
        Some(plain @ ' '..='~') if plain != '`' => plain.to_string(),
        _ => format!("`{code:x}`"),
    };
    text.iter().map(encode).collect()
}

fn big(column: &str) -> IBig {
    column.parse().unwrap()
}

fn small(column: &str) -> i64 {
    column.parse().unwrap()
}

fn real(column: &str) -> f64 {
    if column == "nan" { f64::NAN } else { f64::from_bits(u64::from_str_radix(column, 16).unwrap()) }
}

fn bits(value: f64) -> Vec<u32> {
    if value.is_nan() { codes("nan") } else { codes(format!("{:016x}", value.to_bits())) }
}

fn class_checksum(name: &str) -> String {
    let test: fn(u32) -> bool = match name {
        "isspace" => chars::is_space,
        "isalpha" => chars::is_alpha,
        "isdecimal" => chars::is_decimal,
        "isdigit" => chars::is_digit,
        "isalnum" => chars::is_alnum,
        "islower" => chars::is_lower,
        "isupper" => chars::is_upper,
        "istitle" => chars::is_title,
        "isprintable" => chars::is_printable,
        "isidentifier" => |code| chars::is_identifier(&[code]),
        "continues" => |code| chars::is_identifier(&['a'.into(), code]),
        _ => panic!("unknown class {name}"),
    };
    let members: Vec<u64> = (0..0x11_0000).filter(|&code| test(code)).map(u64::from).collect();
    format!("{} {}", members.len(), members.iter().map(|code| code * code).sum::<u64>())
}

fn interpolate(pattern: &str, convert: impl Fn(percent::Field) -> Result<Vec<u32>>) -> Result<Vec<u32>> {
    let (codes, mut output, mut position) = (text(pattern), Vec::new(), 0);
    while let Some((piece, end)) = percent::piece_at(&codes, position) {
        match piece {
            percent::Piece::Literal(range) => output.extend(&codes[range]),
            percent::Piece::UnclosedKey(error) | percent::Piece::Field(percent::Field { flaw: Some(error), .. }) => {
                return Err(error);
            }
            percent::Piece::Field(field) => output.extend(convert(field)?),
        }
        position = end;
    }
    Ok(output)
}

/// Renders each field as the generator's `Probe` does.
fn probe(pieces: Vec<template::Piece>) -> Result<String> {
    use template::{Accessor, Conversion, Key, Piece};
    let show = |key| match key {
        Key::Index(index) => format!("#{index}"),
        Key::Name(name) => escape(&name),
    };
    let render = |piece| match piece {
        Piece::Literal(literal) => Ok(escape(&literal)),
        Piece::Malformed(error) => Err(error),
        Piece::Field(field) => {
            let mut path = show(field.argument);
            for accessor in field.accessors {
                path += &match accessor? {
                    Accessor::Attribute(name) => format!(".{}", escape(&name)),
                    Accessor::Item(key) => format!("[{}]", show(key)),
                };
            }
            path += match field.conversion? {
                None => "",
                Some(Conversion::Str) => "!s",
                Some(Conversion::Repr | Conversion::Ascii) => "!r",
            };
            Ok(format!("<{path}:{}>", probe(field.spec)?))
        }
    };
    pieces.into_iter().map(render).collect()
}

fn answer(columns: &[&str]) -> Result<Vec<u32>> {
    use percent::Conversion;
    match *columns {
        ["class", name] => Ok(codes(class_checksum(name))),
        ["float_repr", value] => Ok(codes(float::repr(real(value)))),
        ["round", value, places] => float::round(real(value), small(places)).map(bits),
        ["parse_float", literal] => parse::float(&text(literal)).map(bits),
        ["parse_int", literal, base] => int::repr(&parse::int(&text(literal), small(base), LIMIT)?, LIMIT).map(codes),
        ["nines_length", count] => {
            int::repr(&(IBig::from(10).pow(count.parse().unwrap()) - 1), LIMIT).map(|digits| codes(digits.len()))
        }
        ["int_from_float", value] => int::from_float(real(value)).map(codes),
        ["int_to_float", value] => int::to_float(&big(value)).map(bits),
        ["divide", dividend, divisor] => int::true_divide(&big(dividend), &big(divisor)).map(bits),
        ["compare", left, right] => Ok(codes(format!("{:?}", int::compare_with_float(&big(left), real(right))))),
        ["format_int", value, spec] => format::int(&big(value), &text(spec), "int", LIMIT),
        ["format_float", value, spec] => format::float(real(value), &text(spec), "float"),
        ["format_str", value, spec] => format::str(&text(value), &text(spec), "str"),
        ["percent_int", pattern, value] => interpolate(pattern, |field| match field.conversion.clone()? {
            Conversion::Char => field.format_char(value.parse().unwrap_or(i64::MAX)),
            _ => field.format_int(&big(value), LIMIT),
        }),
        ["percent_float", pattern, value] => interpolate(pattern, |field| field.format_float(real(value))),
        ["percent_str", pattern, value] => interpolate(pattern, |field| match field.conversion.clone()? {
            Conversion::Repr => field.format_text(&repr::str(&text(value))),
            Conversion::Ascii => field.format_text(&codes(repr::escape_non_ascii(&repr::str(&text(value))))),
            _ => field.format_text(&text(value)),
        }),
        ["percent_stars", width, precision] => interpolate("%*.*f|", |mut field| {
            assert!(field.takes_width && field.takes_precision);
            field.set_width(small(width));
            field.set_precision(small(precision))?;
            field.format_float(1.5)
        }),
        ["template", pattern] => probe(template::parse(&text(pattern))).map(codes),
        ["str_repr", value] => Ok(repr::str(&text(value))),
        ["bytes_repr", value] => {
            Ok(codes(repr::bytes(&text(value).iter().map(|&code| code as u8).collect::<Vec<_>>())))
        }
        ["hash_int", value] => {
            let hash = hash::big_int(&big(value));
            assert_eq!(value.parse().map_or(hash, hash::int), hash, "{value}");
            Ok(codes(hash))
        }
        ["hash_float", value] => Ok(codes(hash::float(real(value)).unwrap())),
        ["hash_tuple", ref items @ ..] => {
            let state = items.iter().map(|item| hash::big_int(&big(item))).fold(hash::TUPLE_START, hash::tuple_step);
            Ok(codes(hash::tuple_finish(state, items.len())))
        }
        _ => panic!("unknown case {columns:?}"),
    }
}

#[test]
fn every_answer_is_cpythons() {
    let cases = include_str!("cases.tsv");
    assert!(!cases.is_empty());
    let mut mismatches = Vec::new();
    for line in cases.lines() {
        let (question, expected) = line.rsplit_once('\t').unwrap();
        let actual = escape(&answer(&question.split('\t').collect::<Vec<_>>()).unwrap_or_else(|error| match error {
            Error::Value(message) => codes(format!("ValueError: {message}")),
            Error::Overflow(message) => codes(format!("OverflowError: {message}")),
            Error::ZeroDivision(message) => codes(format!("ZeroDivisionError: {message}")),
            Error::Memory => codes("MemoryError: "),
        }));
        if actual != expected {
            mismatches.push(format!("{question}\n  expected {expected}\n  actual   {actual}"));
        }
    }
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
}
