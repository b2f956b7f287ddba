//! A zlib stream. Invariant: it stays at one address, and its buffers are set anew for each call.
//!
//! The crate's safe interface has no copying, no gzip framing and no choice of a flush, so this wraps its C interface.

use super::{Codec, Progress};
use libz_rs_sys::*;
use sidewinder_builtins::ModuleError;
use sidewinder_core::prelude::*;
use sidewinder_gc::ExternalMemory;
use std::ffi::CStr;

pub(super) const ERROR: ModuleError = ModuleError("zlib.error");
const STREAM_SIZE: i32 = size_of::<z_stream>() as i32;
const DEFLATING_FOOTPRINT: usize = 300_000;
const INFLATING_FOOTPRINT: usize = 50_000;

pub(super) struct Flate {
    stream: Box<z_stream>,
    is_deflating: bool,
    /// For when the stream asks for it.
    dictionary: Option<Vec<u8>>,
    /// What the last step of a run asks for.
    pub flush: i32,
    _claim: ExternalMemory,
}

// SAFETY: the stream's pointers lead to state that it alone owns, or to buffers that are not used between calls.
unsafe impl Send for Flate {}

/// Of the zlib that the crate stands in for, without the crate's own, since programs parse it as numbers.
pub(super) fn version() -> String {
    // SAFETY: it returns a constant C string.
    let whole = unsafe { CStr::from_ptr(zlibVersion()) }.to_string_lossy();
    whole.split('-').next().unwrap_or_default().into()
}

pub(super) fn adler(start: u32, bytes: &[u8]) -> u32 {
    // SAFETY: the pointer and length are a slice's.
    unsafe { adler32_z(start.into(), bytes.as_ptr(), bytes.len()) as u32 }
}

impl Flate {
    /// `None` unless `start`, which is given a blank stream, succeeds.
    fn starting(is_deflating: bool, start: impl FnOnce(*mut z_stream) -> i32) -> Option<Flate> {
        let _claim = ExternalMemory::new(if is_deflating { DEFLATING_FOOTPRINT } else { INFLATING_FOOTPRINT });
        let mut stream = Box::<z_stream>::default();
        (start(&raw mut *stream) == Z_OK).then(|| Flate {
            stream,
            is_deflating,
            dictionary: None,
            flush: Z_FINISH,
            _claim,
        })
    }

    pub fn deflating([level, method, window_bits, memory_level, strategy]: [i32; 5]) -> Option<Flate> {
        // SAFETY: the stream is blank, and the library checks the options.
        Flate::starting(true, |stream| unsafe {
            deflateInit2_(stream, level, method, window_bits, memory_level, strategy, zlibVersion(), STREAM_SIZE)
        })
    }

    /// A raw stream never asks for its dictionary, so it gets it at once.
    pub fn inflating(window_bits: i32, dictionary: Option<Vec<u8>>) -> Option<Flate> {
        // SAFETY: as for `deflating`.
        let mut flate =
            Flate::starting(false, |stream| unsafe { inflateInit2_(stream, window_bits, zlibVersion(), STREAM_SIZE) })?;
        match dictionary {
            Some(dictionary) if window_bits < 0 => flate.set_dictionary(&dictionary).ok()?,
            later => flate.dictionary = later,
        }
        Some(flate)
    }

    /// `None` once it has been closed.
    pub fn duplicate(&mut self) -> Option<Flate> {
        let (source, is_deflating) = (&raw mut *self.stream, self.is_deflating);
        // SAFETY: one stream is blank, and the other is of the right kind or has no state.
        let copy =
            |blank| unsafe { if is_deflating { deflateCopy(blank, source) } else { inflateCopy(blank, source) } };
        let mut made = Flate::starting(is_deflating, copy)?;
        made.dictionary.clone_from(&self.dictionary);
        Some(made)
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> Result<()> {
        let length = u32::try_from(dictionary.len());
        let length = length.map_err(|_| Type::OverflowError.error("zdict length does not fit in an unsigned int"))?;
        let set = if self.is_deflating { deflateSetDictionary } else { inflateSetDictionary };
        // SAFETY: the stream is of that kind, and the pointer and length are a slice's.
        match unsafe { set(&raw mut *self.stream, dictionary.as_ptr(), length) } {
            Z_OK => Ok(()),
            code => Err(self.error(code, "while setting zdict")),
        }
    }

    /// Frees its state. Later calls fail.
    pub fn close(&mut self) {
        // SAFETY: the stream is of that kind, or has no state, which the library allows for.
        unsafe {
            if self.is_deflating { deflateEnd(&raw mut *self.stream) } else { inflateEnd(&raw mut *self.stream) }
        };
    }

    pub fn error(&self, code: i32, activity: &str) -> Exception {
        let reason = match code {
            Z_BUF_ERROR => ": incomplete or truncated stream".into(),
            Z_STREAM_ERROR => ": inconsistent stream state".into(),
            _ if !self.stream.msg.is_null() => {
                // SAFETY: a message is a constant C string.
                format!(": {}", unsafe { CStr::from_ptr(self.stream.msg) }.to_string_lossy())
            }
            Z_DATA_ERROR => ": invalid input data".into(),
            _ => String::new(),
        };
        ERROR.error(format!("Error {code} {activity}{reason}"))
    }
}

impl Drop for Flate {
    fn drop(&mut self) {
        self.close();
    }
}

impl Codec for Flate {
    fn step(&mut self, input: &[u8], output: &mut [u8], is_last: bool) -> Result<Progress> {
        let stream = &mut *self.stream;
        (stream.next_in, stream.avail_in) = (input.as_ptr(), input.len() as u32);
        (stream.next_out, stream.avail_out) = (output.as_mut_ptr(), output.len() as u32);
        let code = loop {
            let (stream, flush) = (&raw mut *self.stream, if is_last { self.flush } else { Z_NO_FLUSH });
            // SAFETY: the stream is of that kind or has no state, and its buffers are the two slices.
            let code =
                unsafe { if self.is_deflating { deflate(stream, flush) } else { inflate(stream, Z_SYNC_FLUSH) } };
            match self.dictionary.take_if(|_| code == Z_NEED_DICT) {
                Some(dictionary) => self.set_dictionary(&dictionary)?,
                None => break code,
            }
        };
        let (consumed, produced) =
            (input.len() - self.stream.avail_in as usize, output.len() - self.stream.avail_out as usize);
        match code {
            Z_OK | Z_BUF_ERROR | Z_STREAM_END => Ok(Progress { consumed, produced, has_ended: code == Z_STREAM_END }),
            Z_MEM_ERROR => Err(memory_error()),
            _ if !self.is_deflating => Err(self.error(code, "while decompressing data")),
            _ => Err(self.error(code, if is_last { "while flushing" } else { "while compressing data" })),
        }
    }
}
