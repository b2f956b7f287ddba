//! The dicts that describe `lzma`'s filters. Invariant: a filter that is read from one has options of its own kind.

use super::xz::{BRANCH_FILTERS, ERROR, Filter, LZMA_OPTIONS, Options, preset_options};
use crate::to_bytes;
use liblzma_sys::{LZMA_FILTER_DELTA, LZMA_FILTER_LZMA1, LZMA_FILTER_LZMA2, LZMA_PRESET_DEFAULT};
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;

const MAX_FILTERS: usize = 4;

pub(super) fn unsigned<N: TryFrom<dashu_int::IBig>>(value: Value) -> Result<N> {
    let number = as_big(value).ok_or_else(|| Type::TypeError.error("an integer is required"))?;
    N::try_from(number).map_err(|_| Type::OverflowError.error("Value out of range for an unsigned C integer"))
}

#[collects]
fn filter_from(cx: Cx, specifier: Value) -> Result<Filter> {
    let entries = mapping_entries(cx, specifier)?;
    let mut entries =
        entries.ok_or_else(|| Type::TypeError.error("Filter specifier must be a dict or dict-like object"))?;
    let mut take = |name: &str| {
        let position = entries.iter().position(|&(key, _)| Str::of(key).is_some_and(|key| key.is(name)))?;
        Some(entries.swap_remove(position).1)
    };
    let id = unsigned(take("id").ok_or_else(|| Type::ValueError.error("Filter specifier must have an \"id\" entry"))?)?;
    let mut number = |name: &str, default: u32| take(name).map_or(Ok(default), unsigned);
    let (kind, options) = match id {
        LZMA_FILTER_LZMA1 | LZMA_FILTER_LZMA2 => {
            let mut numbers = preset_options(number("preset", LZMA_PRESET_DEFAULT)?)?;
            let mut named = LZMA_OPTIONS.iter().zip(&mut numbers);
            let outcome = named.try_for_each(|(name, slot)| number(name, *slot).map(|given| *slot = given));
            ("LZMA", outcome.and(Ok(Options::Lzma(numbers))))
        }
        LZMA_FILTER_DELTA => ("delta", number("dist", 1).map(|distance| Options::Delta { distance })),
        _ if BRANCH_FILTERS.contains(&id) => {
            ("BCJ", number("start_offset", 0).map(|start_offset| Options::Branches { start_offset }))
        }
        _ => return Err(Type::ValueError.error(format!("Invalid filter ID: {id}"))),
    };
    let options = options.ok().filter(|_| entries.is_empty());
    Ok(Filter {
        id,
        options: options
            .ok_or_else(|| Type::ValueError.error(format!("Invalid filter specifier for {kind} filter")))?,
    })
}

#[collects]
pub(super) fn chain_from(cx: Cx, specifiers: Value) -> Result<Vec<Filter>> {
    let (count, mut filters) = (length(cx, specifiers)?, Vec::<Filter>::new());
    if Dict::of(specifiers).is_some() {
        return Err(Type::TypeError.error("dict is not a sequence"));
    } else if count > MAX_FILTERS as i64 {
        return Err(ERROR.error(format!("Too many filters - liblzma supports a maximum of {MAX_FILTERS}")));
    }
    for index in 0..count {
        let filter = filter_from(cx, get_item(cx, specifiers, from_i64(index))?)?;
        filters.push(filter);
    }
    Ok(filters)
}

#[builtin(name = "_encode_filter_properties")]
pub(super) fn encode_properties(cx: Cx, filter: Value) -> Result<Bytes> {
    let encoded = filter_from(cx, filter)?.properties()?;
    to_bytes(&encoded)
}

#[builtin(name = "_decode_filter_properties")]
pub(super) fn decode_properties(filter_id: Value, encoded_props: Buffer) -> Result<Dict> {
    let Filter { id, options } = Filter::from_properties(unsigned(filter_id)?, &encoded_props.contents())?;
    let entries: Vec<(&str, u32)> = match options {
        Options::Lzma(numbers) => {
            LZMA_OPTIONS.into_iter().zip(numbers).take(4).skip(if id == LZMA_FILTER_LZMA1 { 0 } else { 3 }).collect()
        }
        Options::Delta { distance } => vec![("dist", distance)],
        Options::Branches { start_offset: 0 } => Vec::new(),
        Options::Branches { start_offset } => vec![("start_offset", start_offset)],
    };
    let specifier = Dict::empty();
    specifier.append_name(Str::interned("id"), filter_id);
    entries.into_iter().for_each(|(name, number)| specifier.append_name(Str::interned(name), from_i64(number.into())));
    Ok(specifier)
}
