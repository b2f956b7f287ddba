//! `mmap`. Invariant: an instance is a region whose keeper is its mapping, or `None` once it is closed. Its size is read
//! after the arguments have been converted, since that may close it.

use rustix::fd::OwnedFd;
use rustix::fs::{self, FileType};
use rustix::mm::{self, MapFlags, MremapFlags, MsyncFlags, ProtFlags};
use sidewinder_builtins::{BUFFER_METHODS, Buffer, Region};
use sidewinder_calls::{CInt, Descriptor, NO_PATHS, checked, flush_writers, last_error, libc_constants, system_call};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;
use std::ffi::c_void;

const ACCESS_NAMES: [&str; 4] = ["ACCESS_DEFAULT", "ACCESS_READ", "ACCESS_WRITE", "ACCESS_COPY"];
const DEFAULT: usize = 0;
const READ: usize = 1;
const WRITE: usize = 2;
const COPY: usize = 3;
/// A search copies this much at a time, so its cost follows the distance to the match.
const SEARCH_STEP: usize = 16 << 10;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    PROT_READ PROT_WRITE PROT_EXEC MAP_SHARED MAP_PRIVATE MAP_ANON MAP_ANONYMOUS MAP_32BIT MAP_DENYWRITE MAP_EXECUTABLE MAP_NORESERVE
    MAP_POPULATE MAP_STACK MADV_NORMAL MADV_RANDOM MADV_SEQUENTIAL MADV_WILLNEED MADV_DONTNEED MADV_FREE MADV_REMOVE MADV_DONTFORK
    MADV_DOFORK MADV_MERGEABLE MADV_UNMERGEABLE MADV_HUGEPAGE MADV_NOHUGEPAGE MADV_DONTDUMP MADV_DODUMP
};

#[builtin(name = "mmap")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    for access in 0..ACCESS_NAMES.len() {
        module.add(cx, ACCESS_NAMES[access], from_length(access));
    }
    module.add(cx, "PAGESIZE", from_length(rustix::param::page_size()));
    module.add(cx, "ALLOCATIONGRANULARITY", from_length(rustix::param::page_size()));
    module.add(cx, "error", Type::OSError.class().value());
    let members = definitions![
        new,
        close,
        closed,
        enter,
        exit,
        len,
        item,
        set_item_or_slice,
        delete,
        find,
        rfind,
        flush,
        madvise,
        shift,
        read,
        read_byte,
        readline,
        write,
        write_byte,
        resize,
        seek,
        seekable,
        size,
        tell,
        repr,
    ];
    let class = Class::builtin(cx, ClassSpec::of::<Region>("mmap.mmap").weak(), members);
    class.define(cx, BUFFER_METHODS);
    module.keep_class(cx, class);
}

#[derive(Default)]
struct Pages {
    address: usize,
    size: usize,
    file: Option<OwnedFd>,
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: they were mapped, unless there are none, and their region is dead or points elsewhere.
        _ = unsafe { mm::munmap(self.address as *mut c_void, self.size) };
    }
}

#[object]
struct Mapping {
    #[immutable]
    pages: Native<RefCell<Pages>>,
    #[immutable]
    access: usize,
    #[immutable]
    offset: i64,
    /// Whether the system lets it grow, and whether its file may be resized.
    #[immutable]
    can_grow: bool,
    #[immutable]
    tracks_file: bool,
    position: usize,
}

fn open(region: Region) -> Result<Mapping> {
    Mapping::of(region.keeper()).ok_or_else(|| Type::ValueError.error("mmap closed or invalid"))
}

fn writable(region: Region) -> Result<Mapping> {
    let mapping = open(region)?;
    if region.is_writable() {
        Ok(mapping)
    } else {
        Err(Type::TypeError.error("mmap can't modify a readonly memory map."))
    }
}

fn invalid<T>(message: &str) -> Result<T> {
    Err(Type::ValueError.error(message))
}

/// How much of `file` to map, if zero stands for all that follows the offset.
fn extent(file: Descriptor, length: i64, offset: i64) -> Result<i64> {
    let status =
        fs::fstat(file.fd()).ok().filter(|status| FileType::from_raw_mode(status.st_mode) == FileType::RegularFile);
    match status.map(|status| status.st_size) {
        Some(0) if length == 0 => invalid("cannot mmap an empty file"),
        Some(size) if length == 0 && offset >= size => invalid("mmap offset is greater than file size"),
        Some(size) if length == 0 => Ok(size - offset),
        Some(size) if size - offset < length => invalid("mmap length is greater than file size"),
        _ => Ok(length),
    }
}

#[builtin(static_method, name = "__new__")]
#[allow(clippy::too_many_arguments)]
fn new(
    cx: Cx,
    class: Class,
    #[named] fileno: Descriptor,
    #[named] length: i64,
    #[named] flags: Option<CInt>,
    #[named] prot: Option<CInt>,
    #[named] access: Option<i64>,
    #[named] offset: Option<i64>,
    #[keyword] trackfd: Option<bool>,
) -> Result<Region> {
    const BOTH: i32 = libc::PROT_READ | libc::PROT_WRITE;
    flush_writers(cx)?;
    let (offset, given) = (offset.unwrap_or(0), (CInt::or(flags, libc::MAP_SHARED), CInt::or(prot, BOTH)));
    if length < 0 || offset < 0 {
        return Err(Type::OverflowError
            .error(format!("memory mapped {} must be positive", if length < 0 { "length" } else { "offset" })));
    }
    let (access, (sharing, protection)) = match access.unwrap_or(0) as usize {
        DEFAULT if given.1 & BOTH == BOTH => (DEFAULT, given),
        DEFAULT => (if given.1 & libc::PROT_WRITE != 0 { WRITE } else { READ }, given),
        _ if given != (libc::MAP_SHARED, BOTH) => return invalid("mmap can't specify both access and flags, prot."),
        READ => (READ, (libc::MAP_SHARED, libc::PROT_READ)),
        WRITE => (WRITE, given),
        COPY => (COPY, (libc::MAP_PRIVATE, BOTH)),
        _ => return invalid("mmap invalid access parameter."),
    };
    let is_anonymous = fileno.number == -1;
    let size = if is_anonymous { length } else { extent(fileno, length, offset)? } as usize;
    let is_tracked = !is_anonymous && trackfd != Some(false);
    let duplicate = move || is_tracked.then(|| rustix::io::fcntl_dupfd_cloexec(fileno.fd(), 0)).transpose();
    let file = system_call(cx, NO_PATHS, duplicate)?;
    let region = Region::empty(class.record_as(kept_class("mmap"))?);
    let sharing = sharing & !libc::MAP_FIXED | if is_anonymous { libc::MAP_ANONYMOUS } else { 0 };
    let (rights, options) =
        (ProtFlags::from_bits_retain(protection as u32), MapFlags::from_bits_retain(sharing as u32));
    // SAFETY: the system chooses the place, so nothing else is there.
    let address =
        checked(unsafe { mm::mmap(std::ptr::null_mut(), size, rights, options, fileno.fd(), offset as u64) })? as usize;
    let pages = Native::new(RefCell::new(Pages { address, size, file }));
    let can_grow = !is_anonymous || sharing & libc::MAP_PRIVATE != 0;
    region.set_keeper(Mapping::new(pages, access, offset, can_grow, trackfd != Some(false), 0).value());
    // SAFETY: the region keeps the pages.
    unsafe { region.point(address, size, access != READ) };
    Ok(region)
}

#[builtin]
fn close(cx: Cx, this: Region) -> Result<()> {
    if this.has_views(cx) {
        return Err(Type::BufferError.error("cannot close exported pointers exist"));
    } else if let Ok(mapping) = open(this) {
        // SAFETY: it is no memory at all.
        unsafe { this.point(0, 0, false) };
        this.set_keeper(NONE);
        mapping.pages().get().take();
    }
    Ok(())
}

#[builtin(getter)]
fn closed(this: Region) -> bool {
    open(this).is_err()
}

#[builtin(name = "__enter__")]
fn enter(this: Region) -> Result<Region> {
    open(this).and(Ok(this))
}

#[builtin(name = "__exit__")]
fn exit(cx: Cx, this: Region, _details: Args) -> Result<()> {
    close(cx, this)
}

#[builtin(name = "__len__")]
fn len(this: Region) -> Result<usize> {
    open(this).and(Ok(this.size()))
}

#[collects]
fn place_of(cx: Cx, region: Region, key: Value) -> Result<usize> {
    let index = try_integer(cx, key)?.ok_or_else(|| Type::TypeError.error("mmap indices must be integers"))?;
    open(region)?;
    index
        .int()
        .and_then(|index| position_in(region.size(), index))
        .ok_or_else(|| Type::IndexError.error("mmap index out of range"))
}

#[builtin(name = "__getitem__")]
fn item(cx: Cx, this: Region, key: Value) -> Result<Value> {
    let Some(slice) = Slice::of(key) else { return Ok(from_i64(this.load(place_of(cx, this, key)?).into())) };
    let chosen = slice.bounds(cx)?.within(len(this)?);
    let start = if chosen.count == 0 { 0 } else { chosen.start as usize };
    let bytes = if chosen.step == 1 {
        this.read(start..start + chosen.count)
    } else {
        chosen.positions().map(|place| this.load(place)).collect()
    };
    Ok(Bytes::try_new(&bytes).ok_or_else(memory_error)?.value())
}

#[builtin(name = "__setitem__")]
fn set_item_or_slice(cx: Cx, this: Region, key: Value, value: Value) -> Result<()> {
    writable(this)?;
    let Some(slice) = Slice::of(key) else {
        let byte = try_integer(cx, value)?.ok_or_else(|| Type::TypeError.error("mmap item value must be an int"))?;
        let byte = byte.int().and_then(|byte| u8::try_from(byte).ok());
        let place = place_of(cx, this, key)?;
        this.store(place, byte.ok_or_else(|| Type::ValueError.error("mmap item value must be in range(0, 256)"))?);
        return Ok(());
    };
    let bytes = sidewinder_calls::to_vec(cx, value)?;
    match slice.bounds(cx)?.within(len(this)?) {
        chosen if chosen.count != bytes.len() => {
            return Err(Type::IndexError.error("mmap slice assignment is wrong size"));
        }
        chosen if chosen.step == 1 && chosen.count > 0 => this.write(chosen.start as usize, &bytes),
        chosen => chosen.positions().zip(bytes).for_each(|(place, byte)| this.store(place, byte)),
    }
    Ok(())
}

#[builtin(name = "__delitem__")]
fn delete(this: Region, _key: Value) -> Result<()> {
    writable(this).and(Err(Type::TypeError.error("mmap doesn't support item deletion")))
}

fn search(
    region: Region,
    needle: &[u8],
    start: Option<i64>,
    end: Option<i64>,
    is_reversed: bool,
) -> Result<Option<usize>> {
    let within = |index: i64| {
        if index < 0 { index + region.size() as i64 } else { index }.clamp(0, region.size() as i64) as usize
    };
    let (start, end) = (start.map_or(open(region)?.position(), within), end.map_or(region.size(), within));
    let Some(last) = end.checked_sub(needle.len()) else { return Ok(None) };
    let step = SEARCH_STEP.max(needle.len());
    let mut windows = (start..last + 1)
        .step_by(step)
        .map(|first| (first, region.read(first..end.min(first + step + needle.len() - 1))));
    Ok(match is_reversed {
        true => windows.rev().find_map(|(first, bytes)| Some(first + memchr::memmem::rfind(&bytes, needle)?)),
        false => windows.find_map(|(first, bytes)| Some(first + memchr::memmem::find(&bytes, needle)?)),
    })
}

#[builtin]
fn find(this: Region, needle: Buffer, start: Option<i64>, end: Option<i64>) -> Result<i64> {
    Ok(search(this, &needle.contents(), start, end, false)?.map_or(-1, |place| place as i64))
}

#[builtin]
fn rfind(this: Region, needle: Buffer, start: Option<i64>, end: Option<i64>) -> Result<i64> {
    Ok(search(this, &needle.contents(), start, end, true)?.map_or(-1, |place| place as i64))
}

fn is_within(region: Region, start: i64, count: i64) -> bool {
    start >= 0 && count >= 0 && region.size() as i64 - start >= count
}

#[builtin]
fn flush(cx: Cx, this: Region, offset: Option<i64>, count: Option<i64>) -> Result<()> {
    let (access, start, count) = (open(this)?.access(), offset.unwrap_or(0), count.unwrap_or(this.size() as i64));
    if !is_within(this, start, count) {
        return invalid("flush values out of range");
    } else if access == READ || access == COPY {
        return Ok(());
    }
    let address = this.address() + start as usize;
    // SAFETY: it changes no memory, and fails if another thread has unmapped this.
    system_call(cx, NO_PATHS, move || unsafe { mm::msync(address as *mut c_void, count as usize, MsyncFlags::SYNC) })
}

#[builtin]
fn madvise(this: Region, option: CInt, start: Option<i64>, count: Option<i64>) -> Result<()> {
    let (start, count) = (start.unwrap_or(0), count.unwrap_or(len(this)? as i64));
    if !is_within(this, start, 1) {
        return invalid("madvise start out of bounds");
    } else if count < 0 {
        return invalid("madvise length invalid");
    }
    let end = start.checked_add(count).ok_or_else(|| Type::OverflowError.error("madvise length too large"))?;
    let (address, count) = (this.address() + start as usize, this.size().min(end as usize) - start as usize);
    // SAFETY: the pages are this region's, and stay mapped whatever the advice.
    checked(last_error(unsafe { libc::madvise(address as *mut c_void, count, option.number) })).map(drop)
}

#[builtin(name = "move")]
fn shift(this: Region, destination: i64, source: i64, count: i64) -> Result<()> {
    writable(this)?;
    if !is_within(this, destination, count) || !is_within(this, source, count) {
        return invalid("source, destination, or count out of range");
    }
    this.write(destination as usize, &this.read(source as usize..(source + count) as usize));
    Ok(())
}

fn take(region: Region, most: usize) -> Result<Bytes> {
    let mapping = open(region)?;
    let start = mapping.position().min(region.size());
    let bytes = region.read(start..start + most.min(region.size() - start));
    mapping.set_position(mapping.position() + bytes.len());
    Bytes::try_new(&bytes).ok_or_else(memory_error)
}

#[builtin]
fn read(cx: Cx, this: Region, count: Option<Value>) -> Result<Bytes> {
    take(this, if let Some(count) = present(count) { to_index(cx, count)? as usize } else { usize::MAX })
}

#[builtin]
fn read_byte(this: Region) -> Result<i64> {
    take(this, 1)?.bytes().first().map_or_else(|| invalid("read byte out of range"), |&byte| Ok(byte.into()))
}

#[builtin]
fn readline(this: Region) -> Result<Bytes> {
    let start = open(this)?.position();
    take(this, (start..this.size()).position(|place| this.load(place) == b'\n').map_or(usize::MAX, |end| end + 1))
}

fn put(region: Region, bytes: &[u8], complaint: &str) -> Result<usize> {
    let mapping = writable(region)?;
    if !is_within(region, mapping.position() as i64, bytes.len() as i64) {
        return invalid(complaint);
    }
    region.write(mapping.position(), bytes);
    mapping.set_position(mapping.position() + bytes.len());
    Ok(bytes.len())
}

#[builtin]
fn write(this: Region, data: Buffer) -> Result<usize> {
    put(this, &data.contents(), "data out of range")
}

#[builtin]
fn write_byte(this: Region, byte: i64) -> Result<()> {
    let byte = u8::try_from(byte).map_err(|_| Type::OverflowError.error("unsigned byte integer is out of range"))?;
    put(this, &[byte], "write byte out of range").map(drop)
}

#[builtin]
fn resize(cx: Cx, this: Region, newsize: i64) -> Result<()> {
    if this.has_views(cx) {
        return Err(Type::BufferError.error("mmap can't resize with extant buffers exported."));
    }
    let (mapping, size) = (open(this)?, newsize as usize);
    if !mapping.tracks_file() {
        return invalid("mmap can't resize with trackfd=False.");
    } else if mapping.access() == READ || mapping.access() == COPY {
        return Err(Type::TypeError.error("mmap can't resize a readonly or copy-on-write memory map."));
    } else if newsize < 0 || newsize.checked_add(mapping.offset()).is_none() {
        return invalid("new size out of range");
    } else if size > this.size() && !mapping.can_grow() {
        return invalid("mmap: can't expand a shared anonymous mapping on Linux");
    }
    let shared = mapping.pages();
    let mut pages = shared.get().borrow_mut();
    checked(pages.file.as_ref().map_or(Ok(()), |file| fs::ftruncate(file, (mapping.offset() + newsize) as u64)))?;
    // SAFETY: only the region knows where the pages are, and it is told where they go.
    unsafe {
        pages.address =
            checked(mm::mremap(pages.address as *mut c_void, pages.size, size, MremapFlags::MAYMOVE))? as usize;
        pages.size = size;
        this.point(pages.address, size, true);
    }
    Ok(())
}

#[builtin]
fn seek(this: Region, distance: i64, whence: Option<i64>) -> Result<usize> {
    let mapping = open(this)?;
    let Some(&base) = [0, mapping.position(), this.size()].get(whence.unwrap_or(0) as usize) else {
        return invalid("unknown seek type");
    };
    let Some(position) = distance.checked_add(base as i64).filter(|&position| is_within(this, position, 0)) else {
        return invalid("seek out of range");
    };
    mapping.set_position(position as usize);
    tell(this)
}

#[builtin]
fn seekable(_map: Region) -> bool {
    true
}

#[builtin]
fn tell(this: Region) -> Result<usize> {
    Ok(open(this)?.position())
}

/// Of its file.
#[builtin]
fn size(this: Region) -> Result<i64> {
    let status = open(this)?.pages().get().borrow().file.as_ref().map_or(Err(rustix::io::Errno::BADF), fs::fstat);
    Ok(checked(status)?.st_size)
}

#[builtin(name = "__repr__")]
fn repr(this: Region) -> Str {
    let name = sidewinder_builtins::full_name(class_of(this.value()));
    let Ok(mapping) = open(this) else { return format!("<{name} closed=True>").into() };
    let (access, position, offset) = (ACCESS_NAMES[mapping.access()], mapping.position(), mapping.offset());
    format!("<{name} closed=False, access={access}, length={}, pos={position}, offset={offset}>", this.size()).into()
}
