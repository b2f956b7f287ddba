//! Moving data between descriptors and several buffers, and the descriptors that are no files.

use rustix::event::{self, EventfdFlags};
use rustix::fd::IntoRawFd;
use rustix::fs::{self, MemfdFlags};
use rustix::io::{self, Errno, ReadWriteFlags};
use sidewinder_calls::{
    CInt, Descriptor, NO_PATHS, OsPath, Writable, checked, last_error, libc_constants, system_call, to_vec,
};
use sidewinder_core::prelude::*;
use std::io::{IoSlice, IoSliceMut};

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    F_LOCK F_TLOCK F_ULOCK F_TEST EFD_CLOEXEC EFD_NONBLOCK EFD_SEMAPHORE MFD_CLOEXEC MFD_ALLOW_SEALING MFD_HUGETLB
    RWF_APPEND RWF_DSYNC RWF_HIPRI RWF_NOWAIT RWF_SYNC
    POSIX_FADV_NORMAL POSIX_FADV_SEQUENTIAL POSIX_FADV_RANDOM POSIX_FADV_NOREUSE POSIX_FADV_WILLNEED POSIX_FADV_DONTNEED
};

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.define(cx, definitions![readinto, readv, preadv, writev, pwritev, sendfile, copy_file_range, lockf, sync]);
    module.define(cx, definitions![posix_fallocate, posix_fadvise, memfd_create, eventfd, eventfd_read, eventfd_write]);
}

#[builtin]
fn readinto(cx: Cx, fd: Descriptor, buffer: Value) -> Result<usize> {
    let target = Writable::of(cx, buffer, "readinto")?;
    target.fill(&super::descriptors::read_at(cx, fd, target.size as i64, None)?)
}

#[builtin]
fn readv(cx: Cx, fd: Descriptor, buffers: Value) -> Result<usize> {
    let (targets, size) = Writable::all_of(cx, buffers, "readv")?;
    let data = super::descriptors::read_at(cx, fd, size as i64, None)?;
    Writable::scatter(&targets, &data)
}

#[builtin]
fn preadv(cx: Cx, fd: Descriptor, buffers: Value, offset: i64, flags: Option<CInt>) -> Result<usize> {
    let (targets, size) = Writable::all_of(cx, buffers, "preadv")?;
    check_size(size)?;
    let data = system_call(cx, NO_PATHS, move || {
        let mut data = vec![0; size];
        let count = io::preadv2(fd.fd(), &mut [IoSliceMut::new(&mut data)], offset as u64, to_flags(flags))?;
        data.truncate(count);
        Ok(data)
    })?;
    Writable::scatter(&targets, &data)
}

fn to_flags(flags: Option<CInt>) -> ReadWriteFlags {
    ReadWriteFlags::from_bits_retain(CInt::or(flags, 0) as u32)
}

#[collects]
fn gather(cx: Cx, buffers: Value) -> Result<Vec<u8>> {
    let mut all: Vec<u8> = Vec::new();
    for buffer in List::collect(cx, buffers)?.to_vec() {
        all.extend(to_vec(cx, buffer)?);
    }
    Ok(all)
}

#[builtin]
fn writev(cx: Cx, fd: Descriptor, buffers: Value) -> Result<usize> {
    let all = gather(cx, buffers)?;
    system_call(cx, NO_PATHS, move || io::write(fd.fd(), &all))
}

#[builtin]
fn pwritev(cx: Cx, fd: Descriptor, buffers: Value, offset: i64, flags: Option<CInt>) -> Result<usize> {
    let all = gather(cx, buffers)?;
    system_call(cx, NO_PATHS, move || io::pwritev2(fd.fd(), &[IoSlice::new(&all)], offset as u64, to_flags(flags)))
}

/// `None` stands for the descriptor's own.
#[collects]
fn position(cx: Cx, offset: Option<Value>) -> Result<Option<u64>> {
    if let Some(offset) = present(offset) { Ok(Some(to_index(cx, offset)? as u64)) } else { Ok(None) }
}

#[builtin]
fn sendfile(
    cx: Cx,
    #[named] out_fd: Descriptor,
    #[named] in_fd: Descriptor,
    #[named] offset: Value,
    #[named] count: i64,
) -> Result<usize> {
    let mut start = position(cx, Some(offset))?;
    let count = checked(usize::try_from(count).map_err(|_| Errno::INVAL))?;
    system_call(cx, NO_PATHS, move || fs::sendfile(out_fd.fd(), in_fd.fd(), start.as_mut(), count))
}

#[builtin]
fn copy_file_range(
    cx: Cx,
    #[named] src: Descriptor,
    #[named] dst: Descriptor,
    #[named] count: i64,
    #[named] offset_src: Option<Value>,
    #[named] offset_dst: Option<Value>,
) -> Result<usize> {
    let (mut from, mut to) = (position(cx, offset_src)?, position(cx, offset_dst)?);
    let count = usize::try_from(count).map_err(|_| Type::ValueError.error("negative value for 'count' parameter"))?;
    system_call(cx, NO_PATHS, move || fs::copy_file_range(src.fd(), from.as_mut(), dst.fd(), to.as_mut(), count))
}

#[builtin]
fn lockf(cx: Cx, fd: Descriptor, command: CInt, length: i64) -> Result<()> {
    // SAFETY: it touches no memory.
    system_call(cx, NO_PATHS, move || last_error(unsafe { libc::lockf(fd.number, command.number, length) })).map(drop)
}

#[builtin]
fn sync(cx: Cx) {
    blocking(cx, fs::sync);
}

/// For the calls that return an error's number.
fn unless_failed(code: i32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(Errno::from_raw_os_error(code)) }
}

#[builtin]
fn posix_fallocate(cx: Cx, fd: Descriptor, offset: i64, length: i64) -> Result<()> {
    // SAFETY: it touches no memory.
    system_call(cx, NO_PATHS, move || unless_failed(unsafe { libc::posix_fallocate(fd.number, offset, length) }))
}

#[builtin]
fn posix_fadvise(cx: Cx, fd: Descriptor, offset: i64, length: i64, advice: CInt) -> Result<()> {
    system_call(cx, NO_PATHS, move || {
        // SAFETY: it touches no memory.
        unless_failed(unsafe { libc::posix_fadvise(fd.number, offset, length, advice.number) })
    })
}

#[builtin]
fn memfd_create(cx: Cx, #[named] name: OsPath, #[named] flags: Option<CInt>) -> Result<i64> {
    let (name, flags) =
        (name.to_c(), flags.map_or(MemfdFlags::CLOEXEC, |flags| MemfdFlags::from_bits_retain(flags.number as u32)));
    Ok(system_call(cx, NO_PATHS, move || fs::memfd_create(&name, flags))?.into_raw_fd().into())
}

#[builtin]
fn eventfd(cx: Cx, #[named] initval: i64, #[named] flags: Option<CInt>) -> Result<i64> {
    let count =
        u32::try_from(initval).map_err(|_| Type::OverflowError.error("Python int too large for C unsigned int"))?;
    let flags = EventfdFlags::from_bits_retain(CInt::or(flags, libc::EFD_CLOEXEC) as u32);
    Ok(system_call(cx, NO_PATHS, move || event::eventfd(count, flags))?.into_raw_fd().into())
}

#[builtin]
fn eventfd_read(cx: Cx, #[named] fd: Value) -> Result<Value> {
    let (file, mut bytes) = (Descriptor::of_file(cx, fd)?, [0; 8]);
    let count = system_call(cx, NO_PATHS, move || io::read(file.fd(), &mut bytes).map(|_| u64::from_ne_bytes(bytes)))?;
    from_big(&count.into())
}

#[builtin]
fn eventfd_write(cx: Cx, #[named] fd: Value, #[named] value: Value) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    let count = as_big(to_integer(cx, value)?).and_then(|count| u64::try_from(count).ok());
    let count = count.ok_or_else(|| Type::OverflowError.error("int too big to convert"))?;
    system_call(cx, NO_PATHS, move || io::write(file.fd(), &count.to_ne_bytes())).map(drop)
}
