//! Listing folders. Invariant: a folder is read whole and closed at once, so an iterator that is abandoned holds no descriptor.

use super::status::{as_descriptor, stat};
use rustix::fs::{self, Dir, FileType, Mode, OFlags};
use sidewinder_builtins::class_get_item;
use sidewinder_calls::{Descriptor, OsPath, system_call};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.define(cx, definitions![listdir, scandir]);
    let members =
        definitions![name, path, inode, is_dir, is_file, is_symlink, is_junction, status, fspath, repr, class_get_item];
    let entry = Class::builtin(cx, ClassSpec::of::<Entry>("posix.DirEntry").sealed(), members);
    module.add_class(cx, entry);
    let members = definitions![iter, next, enter, exit, close];
    Class::builtin(cx, ClassSpec::of::<DirectoryEntries>("posix.ScandirIterator").sealed(), members);
}

#[object]
struct Entry {
    #[immutable]
    name: Value,
    #[immutable]
    path: Value,
    /// The descriptor that `path` is relative to, or `None`.
    #[immutable]
    folder: Value,
    #[immutable]
    inode: u64,
    /// The type bits of its own mode, or zero if the file system did not say.
    #[immutable]
    kind: u32,
    own_status: Option<Tuple>,
    target_status: Option<Tuple>,
}

#[object]
struct DirectoryEntries {
    /// The next is last.
    remaining: List,
}

sidewinder_core::builtin_handles!(Entry "posix.DirEntry", DirectoryEntries "posix.ScandirIterator");

#[collects]
fn read_entries(cx: Cx, given: Option<Value>) -> Result<Vec<Entry>> {
    let here = Str::interned(".").value();
    let given = present(given).unwrap_or(here);
    let open = as_descriptor(cx, given)?;
    let path = OsPath::convert(cx, if open.is_some() { here } else { given })?;
    let (base, name) = (open.unwrap_or(Descriptor { number: libc::AT_FDCWD }), path.to_c());
    let mut blamed = path;
    if open.is_some() {
        blamed.given = given;
    }
    let listed = system_call(cx, blamed.alone(), move || {
        let folder = fs::openat(base.fd(), &name, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        Dir::new(folder)?.collect::<rustix::io::Result<Vec<_>>>()
    })?;
    let mut prefix = if open.is_some() { Vec::new() } else { path.to_c().into_bytes() };
    prefix.extend(prefix.last().is_some_and(|&last| last != b'/').then_some(b'/'));
    let entries = listed.iter().filter(|entry| !matches!(entry.file_name().to_bytes(), b"." | b"..")).map(|entry| {
        let (name, folder) = (entry.file_name().to_bytes(), if open.is_some() { given } else { NONE });
        let kind = if entry.file_type() == FileType::Unknown { 0 } else { entry.file_type().as_raw_mode() };
        Entry::new(path.alike(name), path.alike(&[&prefix, name].concat()), folder, entry.ino(), kind, None, None)
    });
    Ok(entries.collect())
}

#[builtin]
fn listdir(cx: Cx, #[named] path: Option<Value>) -> Result<List> {
    Ok(List::from_slice(&read_entries(cx, path)?.into_iter().map(Entry::name).collect::<Vec<_>>()))
}

#[builtin]
fn scandir(cx: Cx, #[named] path: Option<Value>) -> Result<DirectoryEntries> {
    let entries: Vec<Value> = read_entries(cx, path)?.into_iter().rev().map(Entry::value).collect();
    Ok(DirectoryEntries::new(List::from_slice(&entries)))
}

#[builtin(name = "__iter__")]
fn iter(this: DirectoryEntries) -> DirectoryEntries {
    this
}

#[builtin(name = "__enter__")]
fn enter(this: DirectoryEntries) -> DirectoryEntries {
    this
}

#[builtin(name = "__next__")]
fn next(this: DirectoryEntries) -> Result<Value> {
    let Some(last) = this.remaining().length().checked_sub(1) else { return Ok(EXHAUSTED) };
    let entry = this.remaining().get(last);
    this.remaining().splice(last, 1, 0).and(Ok(entry))
}

#[builtin]
fn close(this: DirectoryEntries) {
    this.set_remaining(List::empty());
}

#[builtin(name = "__exit__")]
fn exit(this: DirectoryEntries, _details: Args) {
    close(this);
}

#[builtin(getter)]
fn name(this: Entry) -> Value {
    this.name()
}

#[builtin(getter)]
fn path(this: Entry) -> Value {
    this.path()
}

#[builtin(name = "__fspath__")]
fn fspath(this: Entry) -> Value {
    this.path()
}

#[builtin]
fn inode(this: Entry) -> Result<Value> {
    from_big(&this.inode().into())
}

#[builtin(name = "stat")]
fn status(cx: Cx, this: Entry, #[keyword] follow_symlinks: Option<bool>) -> Result<Tuple> {
    let follows = follow_symlinks != Some(false) && is_symlink(cx, this)?;
    if let Some(known) = if follows { this.target_status() } else { this.own_status() } {
        return Ok(known);
    }
    let found = stat(cx, this.path(), Some(this.folder()), Some(follows))?;
    if follows {
        this.set_target_status(Some(found))
    } else {
        this.set_own_status(Some(found))
    }
    Ok(found)
}

#[collects]
fn has_kind(cx: Cx, entry: Entry, kind: u32, follows: Option<bool>) -> Result<bool> {
    if entry.kind() != 0 && (entry.kind() != libc::S_IFLNK || follows == Some(false)) {
        return Ok(entry.kind() == kind);
    }
    match status(cx, entry, follows) {
        Err(error) if error.is(Type::FileNotFoundError) => Ok(false),
        found => Ok(found?.get(0).int().is_some_and(|mode| mode as u32 & libc::S_IFMT == kind)),
    }
}

#[builtin]
fn is_dir(cx: Cx, this: Entry, #[keyword] follow_symlinks: Option<bool>) -> Result<bool> {
    has_kind(cx, this, libc::S_IFDIR, follow_symlinks)
}

#[builtin]
fn is_file(cx: Cx, this: Entry, #[keyword] follow_symlinks: Option<bool>) -> Result<bool> {
    has_kind(cx, this, libc::S_IFREG, follow_symlinks)
}

#[builtin]
fn is_symlink(cx: Cx, this: Entry) -> Result<bool> {
    has_kind(cx, this, libc::S_IFLNK, Some(false))
}

/// Only Windows has them.
#[builtin]
fn is_junction(_entry: Entry) -> bool {
    false
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Entry) -> Result<Str> {
    let name = to_repr(cx, this.name())?;
    Ok(format!("<DirEntry {name}>").into())
}
