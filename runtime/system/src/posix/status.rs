//! Asking about a file, and changing its times, mode and owner. Each takes a path or an open descriptor.

use rustix::fs::{self, Access, AtFlags, Gid, Mode, Stat, Timespec, Timestamps, Uid};
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::{Descriptor, NO_PATHS, OsPath, OwnerId, system_call, to_c_int};
use sidewinder_core::prelude::*;

const NANOSECONDS: i64 = 1_000_000_000;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.define(
        cx,
        definitions![stat, lstat, fstat, statvfs, fstatvfs, access, chmod, fchmod, chown, fchown, lchown, utime],
    );
    let fields = "st_mode st_ino st_dev st_nlink st_uid st_gid st_size _ _ _ | st_atime st_mtime st_ctime st_atime_ns \
        st_mtime_ns st_ctime_ns st_blksize st_blocks st_rdev";
    let status = structure_class(cx, "os.stat_result", fields);
    module.keep_class(cx, status);
    let fields = "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_flag f_namemax | f_fsid";
    let usage = structure_class(cx, "os.statvfs_result", fields);
    module.keep_class(cx, usage);
}

fn unsigned(number: u64) -> Result<Value> {
    from_big(&number.into())
}

fn describe(status: Stat) -> Result<Tuple> {
    let times = [
        (status.st_atime, status.st_atime_nsec),
        (status.st_mtime, status.st_mtime_nsec),
        (status.st_ctime, status.st_ctime_nsec),
    ];
    let identity = [
        status.st_mode.into(),
        status.st_ino,
        status.st_dev,
        status.st_nlink,
        status.st_uid.into(),
        status.st_gid.into(),
    ];
    let mut fields = identity.into_iter().map(unsigned).collect::<Result<Vec<_>>>()?;
    fields.push(from_i64(status.st_size));
    fields.extend(times.map(|(seconds, _)| from_i64(seconds)));
    fields.extend(times.map(|(seconds, part)| Value::from_f64(seconds as f64 + part as f64 * 1e-9)));
    for (seconds, part) in times {
        fields.push(from_big(&(i128::from(seconds) * i128::from(NANOSECONDS) + i128::from(part)).into())?);
    }
    fields.extend([from_i64(status.st_blksize), from_i64(status.st_blocks), unsigned(status.st_rdev)?]);
    structure(kept_class("stat_result"), &fields)
}

/// The descriptor, if a path argument is one.
#[collects]
pub(super) fn as_descriptor(cx: Cx, path: Value) -> Result<Option<Descriptor>> {
    if class_of(path).special(Name::Index).is_none() {
        Ok(None)
    } else {
        Ok(Some(Descriptor { number: to_c_int(cx, path)? }))
    }
}

pub(super) fn link_flags(follows: Option<bool>) -> AtFlags {
    if follows == Some(false) { AtFlags::SYMLINK_NOFOLLOW } else { AtFlags::empty() }
}

#[builtin]
pub(super) fn stat(
    cx: Cx,
    #[named] path: Value,
    #[keyword] dir_fd: Option<Value>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<Tuple> {
    if let Some(file) = as_descriptor(cx, path)? {
        return fstat(cx, file).map_err(|error| file.named_in(error));
    }
    let (path, folder) = (OsPath::convert(cx, path)?, Descriptor::or_current(cx, dir_fd)?);
    let name = path.to_c();
    describe(system_call(cx, path.alone(), move || fs::statat(folder.fd(), &name, link_flags(follow_symlinks)))?)
}

#[builtin]
fn lstat(cx: Cx, #[named] path: OsPath, #[keyword] dir_fd: Option<Value>) -> Result<Tuple> {
    stat(cx, path.given, dir_fd, Some(false))
}

#[builtin]
fn fstat(cx: Cx, #[named] fd: Descriptor) -> Result<Tuple> {
    describe(system_call(cx, NO_PATHS, move || fs::fstat(fd.fd()))?)
}

fn describe_usage(it: fs::StatVfs) -> Result<Tuple> {
    let sizes = [it.f_bsize, it.f_frsize, it.f_blocks, it.f_bfree, it.f_bavail, it.f_files, it.f_ffree, it.f_favail];
    let fields = sizes.into_iter().chain([it.f_flag.bits(), it.f_namemax, it.f_fsid]).map(unsigned);
    structure(kept_class("statvfs_result"), &fields.collect::<Result<Vec<_>>>()?)
}

#[builtin]
fn statvfs(cx: Cx, #[named] path: Value) -> Result<Tuple> {
    if let Some(file) = as_descriptor(cx, path)? {
        return fstatvfs(cx, file).map_err(|error| file.named_in(error));
    }
    let path = OsPath::convert(cx, path)?;
    let name = path.to_c();
    describe_usage(system_call(cx, path.alone(), move || fs::statvfs(&name))?)
}

#[builtin]
fn fstatvfs(cx: Cx, fd: Descriptor) -> Result<Tuple> {
    describe_usage(system_call(cx, NO_PATHS, move || fs::fstatvfs(fd.fd()))?)
}

#[builtin]
fn access(
    cx: Cx,
    #[named] path: OsPath,
    #[named] mode: i64,
    #[keyword] dir_fd: Option<Value>,
    #[keyword] effective_ids: Option<bool>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<bool> {
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let flags =
        link_flags(follow_symlinks) | if effective_ids == Some(true) { AtFlags::EACCESS } else { AtFlags::empty() };
    Ok(fs::accessat(folder.fd(), path.to_c(), Access::from_bits_retain(mode as u32), flags).is_ok())
}

#[builtin]
fn chmod(
    cx: Cx,
    #[named] path: Value,
    #[named] mode: i64,
    #[keyword] dir_fd: Option<Value>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    if let Some(file) = as_descriptor(cx, path)? {
        return fchmod(cx, file, mode).map_err(|error| file.named_in(error));
    } else if follow_symlinks == Some(false) {
        return Err(Type::NotImplementedError.error("chmod: follow_symlinks unavailable on this platform"));
    }
    let (path, folder) = (OsPath::convert(cx, path)?, Descriptor::or_current(cx, dir_fd)?);
    let name = path.to_c();
    system_call(cx, path.alone(), move || {
        fs::chmodat(folder.fd(), &name, Mode::from_bits_retain(mode as u32), AtFlags::empty())
    })
}

#[builtin]
fn fchmod(cx: Cx, #[named] fd: Descriptor, #[named] mode: i64) -> Result<()> {
    system_call(cx, NO_PATHS, move || fs::fchmod(fd.fd(), Mode::from_bits_retain(mode as u32)))
}

/// An id of -1 stays as it is.
#[builtin]
fn chown(
    cx: Cx,
    #[named] path: Value,
    #[named] uid: OwnerId,
    #[named] gid: OwnerId,
    #[keyword] dir_fd: Option<Value>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    let [user, group] = [uid, gid].map(|id| Some(id.number).filter(|&id| id != u32::MAX));
    if let Some(file) = as_descriptor(cx, path)? {
        return system_call(cx, NO_PATHS, move || {
            fs::fchown(file.fd(), user.map(Uid::from_raw), group.map(Gid::from_raw))
        })
        .map_err(|error| file.named_in(error));
    }
    let (path, folder) = (OsPath::convert(cx, path)?, Descriptor::or_current(cx, dir_fd)?);
    let (name, flags) = (path.to_c(), link_flags(follow_symlinks));
    system_call(cx, path.alone(), move || {
        fs::chownat(folder.fd(), &name, user.map(Uid::from_raw), group.map(Gid::from_raw), flags)
    })
}

#[builtin]
fn fchown(cx: Cx, #[named] fd: Descriptor, #[named] uid: OwnerId, #[named] gid: OwnerId) -> Result<()> {
    chown(cx, Value::from_i32(fd.number), uid, gid, None, None)
}

#[builtin]
fn lchown(cx: Cx, #[named] path: OsPath, #[named] uid: OwnerId, #[named] gid: OwnerId) -> Result<()> {
    chown(cx, path.given, uid, gid, None, Some(false))
}

/// In seconds and nanoseconds.
#[collects]
fn moment(cx: Cx, time: Value, is_nanoseconds: bool) -> Result<(i64, i64)> {
    if let Some(seconds) = as_float(time).filter(|_| !is_nanoseconds) {
        return Ok((seconds.floor() as i64, ((seconds - seconds.floor()) * 1e9) as i64));
    }
    let count = to_index(cx, time)?;
    Ok(if is_nanoseconds { (count.div_euclid(NANOSECONDS), count.rem_euclid(NANOSECONDS)) } else { (count, 0) })
}

#[builtin]
fn utime(
    cx: Cx,
    #[named] path: Value,
    #[named] times: Option<Value>,
    #[keyword] ns: Option<Value>,
    #[keyword] dir_fd: Option<Value>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    let (accessed, modified) = match present(times).or(ns).map(|pair| Tuple::of(pair).filter(|pair| pair.len() == 2)) {
        _ if present(times).is_some() && ns.is_some() => {
            return Err(Type::ValueError.error("utime: you may specify either 'times' or 'ns' but not both"));
        }
        Some(Some(pair)) => (moment(cx, pair.get(0), ns.is_some())?, moment(cx, pair.get(1), ns.is_some())?),
        Some(None) if ns.is_some() => return Err(Type::TypeError.error("utime: 'ns' must be a tuple of two ints")),
        Some(None) => return Err(Type::TypeError.error("utime: 'times' must be either a tuple of two ints or None")),
        None => ((0, fs::UTIME_NOW), (0, fs::UTIME_NOW)),
    };
    if let Some(file) = as_descriptor(cx, path)? {
        return system_call(cx, NO_PATHS, move || fs::futimens(file.fd(), &timestamps(accessed, modified)));
    }
    let (path, folder) = (OsPath::convert(cx, path)?, Descriptor::or_current(cx, dir_fd)?);
    let (name, flags) = (path.to_c(), link_flags(follow_symlinks));
    system_call(cx, path.alone(), move || fs::utimensat(folder.fd(), &name, &timestamps(accessed, modified), flags))
}

fn timestamps(accessed: (i64, i64), modified: (i64, i64)) -> Timestamps {
    let [last_access, last_modification] = [accessed, modified].map(|(tv_sec, tv_nsec)| Timespec { tv_sec, tv_nsec });
    Timestamps { last_access, last_modification }
}
