//! `_blake2`. Invariant: each parameter is checked here, since the crates panic on one that is out of range.

use super::{Hasher, OF_FIXED_SIZE, begin, hasher, make_class};
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use std::ops::RangeInclusive;

#[builtin(name = "_blake2")]
pub(super) fn initialize(cx: Cx, module: Module) {
    install(cx, module, "_blake2.blake2b", definitions![blake2b], blake2b_simd::OUTBYTES);
    install(cx, module, "_blake2.blake2s", definitions![blake2s], blake2s_simd::OUTBYTES);
}

/// A salt and a personalization are a quarter as long as the longest digest or key.
#[collects]
fn install(cx: Cx, module: Module, class_name: &'static str, new: &'static [Definition], longest: usize) {
    let class = make_class(cx, class_name, OF_FIXED_SIZE);
    class.define(cx, new);
    module.add_class(cx, class);
    for (constant, divisor) in [("SALT_SIZE", 4), ("PERSON_SIZE", 4), ("MAX_KEY_SIZE", 1), ("MAX_DIGEST_SIZE", 1)] {
        let prefixed = Str::interned(&format!("{}_{constant}", class.name()).to_uppercase());
        class.set_own(cx, Str::interned(constant), Some(from_length(longest / divisor)));
        module.dict().insert_name(cx, prefixed, from_length(longest / divisor));
    }
}

fn within(name: &str, given: Option<i64>, default: usize, range: RangeInclusive<usize>, unit: &str) -> Result<usize> {
    let complaint =
        || Type::ValueError.error(format!("{name} must be between {} and {}{unit}", range.start(), range.end()));
    given.map_or(Some(default), |given| usize::try_from(given).ok()).filter(|n| range.contains(n)).ok_or_else(complaint)
}

fn at_most(name: &str, given: Option<Buffer>, limit: usize) -> Result<Vec<u8>> {
    let complaint = || Type::ValueError.error(format!("maximum {name} length is {limit} bytes"));
    Some(given.map(Buffer::to_vec).unwrap_or_default()).filter(|bytes| bytes.len() <= limit).ok_or_else(complaint)
}

#[collects]
fn unsigned(cx: Cx, name: &'static str, given: Option<Value>, bits: u32) -> Result<u64> {
    let number = as_big(to_integer(cx, given.unwrap_or(from_length(0)))?).expect("it is an int");
    let number =
        dashu_int::UBig::try_from(number).map_err(|_| Type::ValueError.error("Cannot convert negative int"))?;
    let fitting = u64::try_from(number).ok().filter(|&number| number <= u64::MAX >> (64 - bits));
    fitting.ok_or_else(|| Type::OverflowError.error(format!("{name} is too large")))
}

macro_rules! constructors {
    ($($new:ident $class:literal $library:ident $offset_bits:literal;)*) => {$(
        #[builtin(static_method, name = "__new__")]
        #[allow(clippy::too_many_arguments, reason = "Python's has as many")]
        fn $new(
            cx: Cx,
            _class: Class,
            #[named] data: Option<Value>,
            #[keyword] digest_size: Option<i64>,
            #[keyword] key: Option<Buffer>,
            #[keyword] salt: Option<Buffer>,
            #[keyword] person: Option<Buffer>,
            #[keyword] fanout: Option<i64>,
            #[keyword] depth: Option<i64>,
            #[keyword] leaf_size: Option<Value>,
            #[keyword] node_offset: Option<Value>,
            #[keyword] node_depth: Option<i64>,
            #[keyword] inner_size: Option<i64>,
            #[keyword] last_node: Option<bool>,
            #[keyword] usedforsecurity: Option<bool>,
            #[keyword] string: Option<Value>,
        ) -> Result<Hasher> {
            _ = usedforsecurity;
            let leaf = unsigned(cx, "leaf_size", leaf_size, 32)?;
            let offset = unsigned(cx, "node_offset", node_offset, $offset_bits)?;
            let state = $library::Params::new()
                .hash_length(within("digest_size", digest_size, $library::OUTBYTES, 1..=$library::OUTBYTES, " bytes")?)
                .salt(&at_most("salt", salt, $library::SALTBYTES)?)
                .personal(&at_most("person", person, $library::PERSONALBYTES)?)
                .fanout(within("fanout", fanout, 1, 0..=255, "")? as u8)
                .max_depth(within("depth", depth, 1, 1..=255, "")? as u8)
                .max_leaf_length(leaf as u32)
                .node_offset(offset)
                .node_depth(within("node_depth", node_depth, 0, 0..=255, "")? as u8)
                .inner_hash_length(within("inner_size", inner_size, 0, 0..=$library::OUTBYTES, "")?)
                .key(&at_most("key", key, $library::KEYBYTES)?)
                .last_node(last_node == Some(true))
                .to_state();
            begin(cx, hasher(kept_class($class), stringify!($new), state), data, string)
        }
    )*};
}

constructors! {
    blake2b "_blake2.blake2b" blake2b_simd 64;
    blake2s "_blake2.blake2s" blake2s_simd 48;
}
