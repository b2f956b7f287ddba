//! A liblzma stream and its filters. Invariant: the library copies a filter's options while a stream starts, so the pointers
//! to them live only for that call.
//!
//! The safe `liblzma` crate hides a stream's check, a filter's properties and most options of filters.

use super::{Codec, Progress};
use liblzma_sys::*;
use sidewinder_builtins::ModuleError;
use sidewinder_core::prelude::*;
use std::ffi::c_void;
use std::mem::zeroed;
use std::ptr;

pub(super) const ERROR: ModuleError = ModuleError("_lzma.LZMAError");
pub(super) const BRANCH_FILTERS: std::ops::RangeInclusive<u64> = LZMA_FILTER_X86..=LZMA_FILTER_SPARC;

/// The library's `lzma_options_delta`, which the crate lacks. The reserved part is zeros.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct DeltaOptions {
    unit: u32,
    distance: u32,
    reserved: [u64; 4],
}

/// The numbers that [`Options::Lzma`] holds.
pub(super) const LZMA_OPTIONS: [&str; 8] = ["lc", "lp", "pb", "dict_size", "mode", "nice_len", "mf", "depth"];

/// Each kind goes with its own ids of filters.
#[derive(Clone, Copy)]
pub(super) enum Options {
    Lzma([u32; 8]),
    Delta { distance: u32 },
    Branches { start_offset: u32 },
}

#[derive(Clone, Copy)]
pub(super) struct Filter {
    pub id: u64,
    pub options: Options,
}

#[repr(C)]
union RawOptions {
    lzma: lzma_options_lzma,
    delta: DeltaOptions,
    start_offset: u32,
}

fn blank_options() -> lzma_options_lzma {
    // SAFETY: its fields are integers and pointers that may be null.
    unsafe { zeroed() }
}

fn numbers_of(raw: &lzma_options_lzma) -> [u32; 8] {
    [raw.lc, raw.lp, raw.pb, raw.dict_size, raw.mode, raw.nice_len, raw.mf, raw.depth]
}

pub(super) fn preset_options(preset: u32) -> Result<[u32; 8]> {
    let mut raw = blank_options();
    // SAFETY: it only writes the options.
    match unsafe { lzma_lzma_preset(&raw mut raw, preset) } {
        0 => Ok(numbers_of(&raw)),
        _ => Err(ERROR.error(format!("Invalid compression preset: {preset}"))),
    }
}

pub(super) fn supports_check(check: u32) -> bool {
    // SAFETY: it takes any number.
    unsafe { lzma_check_is_supported(check) != 0 }
}

/// Lends the chain as the library takes it, with its end marked.
fn with_chain<R>(filters: &[Filter], action: impl FnOnce(&[lzma_filter]) -> R) -> R {
    let raw_options = |filter: &Filter| match filter.options {
        Options::Lzma(numbers) => {
            let mut lzma = blank_options();
            [lzma.lc, lzma.lp, lzma.pb, lzma.dict_size, lzma.mode, lzma.nice_len, lzma.mf, lzma.depth] = numbers;
            RawOptions { lzma }
        }
        Options::Delta { distance } => RawOptions { delta: DeltaOptions { distance, ..DeltaOptions::default() } },
        Options::Branches { start_offset } => RawOptions { start_offset },
    };
    let mut options: Vec<_> = filters.iter().map(raw_options).collect();
    let links = filters.iter().zip(&mut options).map(|(filter, raw)| (filter.id, ptr::from_mut(raw).cast::<c_void>()));
    action(
        &links
            .chain([(LZMA_VLI_UNKNOWN, ptr::null_mut())])
            .map(|(id, options)| lzma_filter { id, options })
            .collect::<Vec<_>>(),
    )
}

impl Filter {
    pub fn properties(self) -> Result<Vec<u8>> {
        with_chain(&[self], |chain| {
            let mut size = 0;
            // SAFETY: the filter has options of its kind.
            succeeded(unsafe { lzma_properties_size(&raw mut size, chain.as_ptr()) })?;
            let mut encoded = vec![0; size as usize];
            // SAFETY: as above, and there is as much room as it asked for.
            succeeded(unsafe { lzma_properties_encode(chain.as_ptr(), encoded.as_mut_ptr()) }).and(Ok(encoded))
        })
    }

    pub fn from_properties(id: u64, encoded: &[u8]) -> Result<Filter> {
        let mut chain = [id, LZMA_VLI_UNKNOWN].map(|id| lzma_filter { id, options: ptr::null_mut() });
        // SAFETY: on success the options are null or of the filter's kind, and they are freed after they have been read.
        unsafe {
            succeeded(lzma_properties_decode(chain.as_mut_ptr(), ptr::null(), encoded.as_ptr(), encoded.len()))?;
            let raw = chain[0].options;
            let options = match id {
                _ if raw.is_null() => Options::Branches { start_offset: 0 },
                LZMA_FILTER_LZMA1 | LZMA_FILTER_LZMA2 => {
                    // The library leaves the other fields unwritten.
                    let raw = raw.cast::<lzma_options_lzma>();
                    let [lc, lp, pb] = if id == LZMA_FILTER_LZMA1 { [(*raw).lc, (*raw).lp, (*raw).pb] } else { [0; 3] };
                    Options::Lzma([lc, lp, pb, (*raw).dict_size, 0, 0, 0, 0])
                }
                LZMA_FILTER_DELTA => Options::Delta { distance: (*raw.cast::<DeltaOptions>()).distance },
                _ => Options::Branches { start_offset: raw.cast::<u32>().read() },
            };
            lzma_filters_free(chain.as_mut_ptr(), ptr::null());
            Ok(Filter { id, options })
        }
    }
}

fn succeeded(code: lzma_ret) -> Result<()> {
    Err(ERROR.error(match code {
        LZMA_OK | LZMA_STREAM_END | LZMA_NO_CHECK | LZMA_GET_CHECK | LZMA_BUF_ERROR => return Ok(()),
        LZMA_MEM_ERROR => return Err(memory_error()),
        LZMA_UNSUPPORTED_CHECK => "Unsupported integrity check",
        LZMA_MEMLIMIT_ERROR => "Memory usage limit exceeded",
        LZMA_FORMAT_ERROR => "Input format not supported by decoder",
        LZMA_OPTIONS_ERROR => "Invalid or unsupported options",
        LZMA_DATA_ERROR => "Corrupt input data",
        _ => "Internal error",
    }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    Detected,
    Xz,
    Alone,
    Raw,
}

pub(super) struct Xz {
    stream: Box<lzma_stream>,
    check: Option<u32>,
}

// SAFETY: the stream's pointers lead to state that it alone owns, or to buffers that are not used between calls.
unsafe impl Send for Xz {}

impl Xz {
    fn blank(check: Option<u32>) -> Xz {
        // SAFETY: the library defines a new stream as all zeros.
        Xz { stream: Box::new(unsafe { zeroed() }), check }
    }

    /// With how much memory it takes. For [`Container::Alone`] there is one filter, of LZMA1.
    pub fn encoder(container: Container, filters: &[Filter], check: u32) -> Result<(Xz, usize)> {
        let mut xz = Xz::blank(None);
        // SAFETY: the stream is blank, and each filter has options of its kind.
        with_chain(filters, |chain| unsafe {
            succeeded(match container {
                Container::Alone => {
                    assert!(chain[0].id == LZMA_FILTER_LZMA1, "the old format has only LZMA1");
                    lzma_alone_encoder(&raw mut *xz.stream, chain[0].options.cast())
                }
                Container::Raw => lzma_raw_encoder(&raw mut *xz.stream, chain.as_ptr()),
                Container::Xz | Container::Detected => lzma_stream_encoder(&raw mut *xz.stream, chain.as_ptr(), check),
            })?;
            Ok((xz, lzma_raw_encoder_memusage(chain.as_ptr()) as usize))
        })
    }

    /// Only [`Container::Raw`] uses the filters.
    pub fn decoder(container: Container, filters: &[Filter], memory_limit: u64) -> Result<Xz> {
        let mut xz = Xz::blank(matches!(container, Container::Alone | Container::Raw).then_some(LZMA_CHECK_NONE));
        let (stream, flags) = (&raw mut *xz.stream, LZMA_TELL_ANY_CHECK | LZMA_TELL_NO_CHECK);
        // SAFETY: as for `encoder`.
        let code = with_chain(filters, |chain| unsafe {
            match container {
                Container::Detected => lzma_auto_decoder(stream, memory_limit, flags),
                Container::Xz => lzma_stream_decoder(stream, memory_limit, flags),
                Container::Alone => lzma_alone_decoder(stream, memory_limit),
                Container::Raw => lzma_raw_decoder(stream, chain.as_ptr()),
            }
        });
        succeeded(code).and(Ok(xz))
    }
}

impl Drop for Xz {
    fn drop(&mut self) {
        // SAFETY: the stream is blank or has been started.
        unsafe { lzma_end(&raw mut *self.stream) }
    }
}

impl Codec for Xz {
    fn step(&mut self, input: &[u8], output: &mut [u8], is_last: bool) -> Result<Progress> {
        let stream = &mut *self.stream;
        (stream.next_in, stream.avail_in) = (input.as_ptr(), input.len());
        (stream.next_out, stream.avail_out) = (output.as_mut_ptr(), output.len());
        // SAFETY: the stream has been started, and its buffers are the two slices.
        let run = |stream: &mut lzma_stream| unsafe { lzma_code(stream, if is_last { LZMA_FINISH } else { LZMA_RUN }) };
        let mut code = run(stream);
        if matches!(code, LZMA_GET_CHECK | LZMA_NO_CHECK) {
            // SAFETY: the library has just stopped to say that it knows.
            self.check = Some(unsafe { lzma_get_check(stream) });
            code = run(stream);
        }
        let (consumed, produced) = (input.len() - stream.avail_in, output.len() - stream.avail_out);
        succeeded(code).and(Ok(Progress { consumed, produced, has_ended: code == LZMA_STREAM_END }))
    }

    fn check(&self) -> Option<u32> {
        self.check
    }
}
