//! `_lzma`.

use super::small;
use super::streams::{COMPRESSING, CodecStream, DECOMPRESSING, add_class};
use super::xz::{Container, ERROR, Filter, Options, Xz, preset_options, supports_check};
use super::xz_filters::{chain_from, decode_properties, encode_properties, unsigned};
use liblzma_sys::{
    LZMA_CHECK_CRC64, LZMA_DICT_SIZE_DEFAULT, LZMA_FILTER_LZMA1, LZMA_FILTER_LZMA2, LZMA_PRESET_DEFAULT,
};
use sidewinder_core::prelude::*;

const MAX_CHECK: i64 = 15;
const UNKNOWN_CHECK: i64 = MAX_CHECK + 1;
/// In the order of their numbers.
const CONTAINERS: [(&str, Container); 4] = [
    ("FORMAT_AUTO", Container::Detected),
    ("FORMAT_XZ", Container::Xz),
    ("FORMAT_ALONE", Container::Alone),
    ("FORMAT_RAW", Container::Raw),
];

macro_rules! library_constants {
    ($($NAME:ident)*) => { &[$((stringify!($NAME).split_at("LZMA_".len()).1, liblzma_sys::$NAME as i64)),*] };
}

const CONSTANTS: &[(&str, i64)] = library_constants! {
    LZMA_CHECK_NONE LZMA_CHECK_CRC32 LZMA_CHECK_CRC64 LZMA_CHECK_SHA256 LZMA_FILTER_LZMA1 LZMA_FILTER_LZMA2
    LZMA_FILTER_DELTA LZMA_FILTER_X86 LZMA_FILTER_POWERPC LZMA_FILTER_IA64 LZMA_FILTER_ARM LZMA_FILTER_ARMTHUMB
    LZMA_FILTER_SPARC LZMA_MF_HC3 LZMA_MF_HC4 LZMA_MF_BT2 LZMA_MF_BT3 LZMA_MF_BT4 LZMA_MODE_FAST LZMA_MODE_NORMAL
    LZMA_PRESET_DEFAULT LZMA_PRESET_EXTREME
};

#[builtin(name = "_lzma")]
pub(super) fn initialize(cx: Cx, module: Module) {
    ERROR.define(cx, module, Type::Exception);
    module.add_numbers(cx, CONSTANTS);
    module.add_numbers(cx, const { &[("CHECK_ID_MAX", MAX_CHECK), ("CHECK_UNKNOWN", UNKNOWN_CHECK)] });
    for number in 0..CONTAINERS.len() {
        module.add(cx, CONTAINERS[number].0, from_length(number));
    }
    module.define(cx, definitions![is_check_supported, encode_properties, decode_properties]);
    add_class(cx, module, "_lzma.LZMACompressor", COMPRESSING, definitions![new_compressor]);
    add_class(cx, module, "_lzma.LZMADecompressor", DECOMPRESSING, definitions![new_decompressor, check_in_use]);
}

#[builtin]
fn is_check_supported(check_id: i64) -> bool {
    u32::try_from(check_id).is_ok_and(supports_check)
}

fn container_for(format: Option<i64>, default: Container) -> Result<Container> {
    let Some(number) = format else { return Ok(default) };
    let known = CONTAINERS
        .get(number as usize)
        .map(|known| known.1)
        .filter(|&known| known != Container::Detected || known == default);
    known.ok_or_else(|| Type::ValueError.error(format!("Invalid container format: {number}")))
}

fn given(argument: Option<Value>) -> Option<Value> {
    argument.filter(|&argument| argument != NONE)
}

fn refuse<T>(reason: &str) -> Result<T> {
    Err(Type::ValueError.error(reason))
}

#[builtin(static_method, name = "__new__")]
fn new_compressor(
    cx: Cx,
    _class: Class,
    #[named] format: Option<i64>,
    #[named] check: Option<i64>,
    #[named] preset: Option<Value>,
    #[named] filters: Option<Value>,
) -> Result<CodecStream> {
    let (container, check) = (container_for(format, Container::Xz)?, small(check, -1)?);
    if container != Container::Xz && !matches!(check, -1 | 0) {
        return Err(ERROR.error("Integrity checks are only supported by FORMAT_XZ"));
    }
    let chain: Vec<Filter> = match (given(preset), given(filters)) {
        (Some(_), Some(_)) => return refuse("Cannot specify both preset and filter chain"),
        (None, Some(specifiers)) => chain_from(cx, specifiers)?,
        _ if container == Container::Raw => return refuse("Must specify filters for FORMAT_RAW"),
        (level, None) => {
            let options = Options::Lzma(preset_options(level.map_or(Ok(LZMA_PRESET_DEFAULT), unsigned)?)?);
            vec![Filter {
                id: if container == Container::Alone { LZMA_FILTER_LZMA1 } else { LZMA_FILTER_LZMA2 },
                options,
            }]
        }
    };
    if container == Container::Alone && !matches!(chain[..], [Filter { id: LZMA_FILTER_LZMA1, .. }]) {
        return refuse("Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter");
    }
    let (encoder, footprint) =
        Xz::encoder(container, &chain, if check == -1 { LZMA_CHECK_CRC64 } else { check as u32 })?;
    Ok(CodecStream::over("LZMACompressor", encoder, footprint))
}

#[builtin(static_method, name = "__new__")]
fn new_decompressor(
    cx: Cx,
    _class: Class,
    #[named] format: Option<i64>,
    #[named] memlimit: Option<Value>,
    #[named] filters: Option<Value>,
) -> Result<CodecStream> {
    let container = container_for(format, Container::Detected)?;
    let limit: u64 = given(memlimit).map_or(Ok(u64::MAX), unsigned)?;
    let chain: Vec<Filter> = match (container == Container::Raw, given(filters)) {
        (true, _) if given(memlimit).is_some() => return refuse("Cannot specify memory limit with FORMAT_RAW"),
        (true, None) => return refuse("Must specify filters for FORMAT_RAW"),
        (false, Some(_)) => return refuse("Cannot specify filters except with FORMAT_RAW"),
        (true, Some(specifiers)) => chain_from(cx, specifiers)?,
        (false, None) => Vec::new(),
    };
    Ok(CodecStream::over("LZMADecompressor", Xz::decoder(container, &chain, limit)?, LZMA_DICT_SIZE_DEFAULT as usize))
}

#[builtin(getter, name = "check")]
fn check_in_use(this: CodecStream) -> i64 {
    this.check().map_or(UNKNOWN_CHECK, i64::from)
}
