//! `FileIO`: a descriptor, with no buffer. Invariant: its descriptor is negative once it is closed.

use crate::support::{
    add_class, after, ask, class_name, is_plain, limit, record_with, refuse_pickling, shown_attribute,
    unsupported_operation,
};
use crate::{DEFAULT_BUFFER_SIZE, finalizing};
use rustix::fd::IntoRawFd;
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::{self, Errno, FdFlags};
use sidewinder_builtins::system::{os_error, warn};
use sidewinder_calls::{
    Descriptor, OsPath, Writable, checked, flush_writers, note_closed, note_opened, system_call, to_c_int, to_vec,
    transfer,
};
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;
use sidewinder_gc::{ExternalMemory, Native};
use std::cell::RefCell;
use std::sync::Arc;

/// What an open descriptor counts as, so that the collector finds dropped files before the process runs out.
const DESCRIPTOR_WEIGHT: usize = 32 << 10;

#[object]
pub(crate) struct FileIO {
    number: i32,
    /// Those that `open` would be given for its mode.
    flags: i32,
    owns_descriptor: bool,
    pub is_regular: bool,
    pub block_size: usize,
    /// Null if it has none.
    pub name: Value,
    /// Null until it has been asked.
    can_seek: Value,
    weight: Option<Native<RefCell<ExternalMemory>>>,
}

sidewinder_core::builtin_handles!(FileIO "_io.FileIO");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![
        new,
        init,
        read,
        readall,
        readinto,
        write,
        seek,
        tell,
        truncate,
        close,
        flush,
        seekable,
        readable,
        writable,
        fileno,
        isatty,
        closed,
        closefd,
        mode,
        name,
        set_name,
        block_size,
        repr,
        warn_unclosed,
        refuse_pickling,
    ];
    add_class(cx, module, "_RawIOBase", ClassSpec::of::<FileIO>("_io.FileIO"), members);
}

#[collects]
impl FileIO {
    pub fn blank(record: Record) -> FileIO {
        FileIO::new_as(record, -1, 0, true, false, DEFAULT_BUFFER_SIZE, Value::NULL, Value::NULL, None)
    }

    #[inline]
    pub fn plain(stream: Value) -> Option<FileIO> {
        FileIO::of(stream).filter(|_| is_plain(stream))
    }

    #[inline]
    pub fn is_closed(self) -> bool {
        self.number() < 0
    }

    /// Whether a program may expect to find by its path what it has written.
    pub fn is_on_disk(self) -> bool {
        self.is_regular() && self.number() > libc::STDERR_FILENO
    }

    fn is_written_on_disk(self) -> bool {
        self.is_on_disk() && self.flags() & libc::O_ACCMODE != libc::O_RDONLY
    }

    fn descriptor(self) -> Result<Descriptor> {
        let complaint = || Type::ValueError.error("I/O operation on closed file");
        Some(Descriptor { number: self.number() }).filter(|_| !self.is_closed()).ok_or_else(complaint)
    }

    fn descriptor_for(self, forbidden: i32, activity: &str) -> Result<Descriptor> {
        let file = self.descriptor()?;
        let complaint = || unsupported_operation(&format!("File not open for {activity}"));
        Some(file).filter(|_| self.flags() & libc::O_ACCMODE != forbidden).ok_or_else(complaint)
    }

    /// `None` if it would have to wait, and must not.
    pub fn read_some(self, cx: Cx, size: usize) -> Result<Option<Vec<u8>>> {
        let file = self.descriptor_for(libc::O_WRONLY, "reading")?;
        check_size(size)?;
        transfer(cx, self.is_regular(), move || unless_blocked(file.read(size, None)))
    }

    /// Adds the rest of the file to `all`. `None` if there is nothing yet.
    pub fn read_rest(self, cx: Cx, mut all: Vec<u8>) -> Result<Option<Bytes>> {
        let file = self.descriptor_for(libc::O_WRONLY, "reading")?;
        let left =
            fs::fstat(file.fd()).and_then(|status| Ok((status.st_size as u64).saturating_sub(fs::tell(file.fd())?)));
        let mut wanted = left.map_or(0, |left| left as usize).max(8 << 10);
        loop {
            match self.read_some(cx, wanted)? {
                None if all.is_empty() => return Ok(None),
                Some(part) if all.is_empty() && !part.is_empty() => all = part,
                Some(part) if !part.is_empty() => try_extend(&mut all, &part)?,
                _ => return Bytes::try_new(&all).map(Some).ok_or_else(memory_error),
            }
            wanted = DEFAULT_BUFFER_SIZE;
        }
    }

    /// Writes from `start` on. `None` if it would have to wait, and must not.
    pub fn write_some(self, cx: Cx, data: Arc<Vec<u8>>, start: usize) -> Result<Option<usize>> {
        let file = self.descriptor_for(libc::O_RDONLY, "writing")?;
        transfer(cx, self.is_regular(), move || unless_blocked(io::write(file.fd(), &data[start..])))
    }

    /// Writes as much as the system takes, and says how much. No other thread runs meanwhile, so it must be on a disk.
    pub fn write_at_once(self, data: &[u8]) -> usize {
        let (Ok(file), mut written) = (self.descriptor(), 0) else { return 0 };
        while written < data.len()
            && let Ok(count @ 1..) = io::retry_on_intr(|| io::write(file.fd(), &data[written..]))
        {
            written += count;
        }
        written
    }

    pub fn move_to(self, offset: i64, whence: i64) -> Result<i64> {
        let outcome = self.descriptor()?.seek(offset, whence);
        if self.can_seek().is_null() {
            self.set_can_seek(from_bool(outcome.is_ok()));
        }
        checked(outcome)
    }

    fn release(self) -> Result<()> {
        let file = Descriptor { number: self.number() };
        if self.is_written_on_disk() {
            note_closed(file);
        }
        self.set_number(-1);
        self.weight().into_iter().for_each(|weight| weight.get().borrow_mut().resize(0));
        if file.number >= 0 && self.owns_descriptor() { checked(file.close()) } else { Ok(()) }
    }

    /// Takes over a descriptor that is open. It is left open if it will not do.
    pub fn adopt(self, number: i32, flags: i32, owns: bool, name: Value) -> Result<()> {
        let file = Descriptor { number };
        let status = checked(fs::fstat(file.fd()))?;
        let kind = FileType::from_raw_mode(status.st_mode);
        if kind == FileType::Directory {
            return Err(os_error(Errno::ISDIR.into(), &[name]));
        } else if flags & libc::O_APPEND != 0 {
            checked(
                file.seek(0, libc::SEEK_END.into())
                    .or_else(|error| if error == Errno::SPIPE { Ok(0) } else { Err(error) }),
            )?;
        }
        self.set_number(number);
        self.set_flags(flags);
        self.set_owns_descriptor(owns);
        self.set_is_regular(kind == FileType::RegularFile);
        self.set_block_size(
            usize::try_from(status.st_blksize).ok().filter(|&size| size > 1).unwrap_or(DEFAULT_BUFFER_SIZE),
        );
        self.set_can_seek(if self.is_regular() { TRUE } else { Value::NULL });
        self.set_name(name);
        self.set_weight(owns.then(|| Native::new(RefCell::new(ExternalMemory::new(DESCRIPTOR_WEIGHT)))));
        Ok(())
    }
}

fn unless_blocked<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    if matches!(outcome, Err(Errno::AGAIN)) { Ok(None) } else { outcome.map(Some) }
}

fn parse_mode(mode: &str) -> Result<i32> {
    if mode.chars().any(|letter| !"rwxab+".contains(letter)) {
        return Err(Type::ValueError.error(format!("invalid mode: {mode}")));
    }
    let access = if mode.contains('+') { libc::O_RDWR } else { libc::O_WRONLY };
    match mode.replace(['b', '+'], "").as_str() {
        "r" if mode.matches('+').count() < 2 => Ok(access & libc::O_RDWR),
        "w" if mode.matches('+').count() < 2 => Ok(access | libc::O_CREAT | libc::O_TRUNC),
        "x" if mode.matches('+').count() < 2 => Ok(access | libc::O_CREAT | libc::O_EXCL),
        "a" if mode.matches('+').count() < 2 => Ok(access | libc::O_CREAT | libc::O_APPEND),
        _ => Err(Type::ValueError.error("Must have exactly one of create/read/write/append mode and at most one plus")),
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<FileIO> {
    Ok(FileIO::blank(record_with::<FileIO>(class)?))
}

#[collects]
fn open_path(cx: Cx, file: Value, flags: i32, opener: Option<Value>) -> Result<i32> {
    let (path, flags) = (OsPath::convert(cx, file)?, flags | libc::O_CLOEXEC);
    let Some(opener) = present(opener) else {
        let (name, flags) = (path.to_c(), OFlags::from_bits_retain(flags as u32));
        return Ok(
            system_call(cx, path.alone(), move || fs::open(&name, flags, Mode::from_bits_retain(0o666)))?.into_raw_fd()
        );
    };
    flush_writers(cx)?;
    let opened = call_2(cx, opener, file, Value::from_i32(flags))?;
    if as_big(opened).is_none() {
        return Err(Type::TypeError.error("expected integer from opener"));
    }
    let number = to_c_int(cx, opened)?;
    if number < 0 {
        return Err(Type::ValueError.error(format!("opener returned {number}")));
    }
    checked(io::fcntl_setfd(Descriptor { number }.fd(), FdFlags::CLOEXEC)).and(Ok(number))
}

#[builtin(name = "__init__")]
pub(crate) fn init(
    cx: Cx,
    this: FileIO,
    #[named] file: Value,
    #[named] mode_: Option<Str>,
    #[named] closefd_: Option<bool>,
    #[named] opener: Option<Value>,
) -> Result<()> {
    this.release()?;
    if file == TRUE || file == FALSE {
        warn(cx, Type::RuntimeWarning, "bool is used as a file descriptor".into())?;
    }
    let given = try_integer(cx, file)?.and_then(|number| i32::try_from(number.int()?).ok());
    let (flags, owns) = (parse_mode(&mode_.map_or("r".into(), |text| text.to_string()))?, closefd_ != Some(false));
    let number = match given {
        Some(..0) => return Err(Type::ValueError.error("negative file descriptor")),
        Some(number) => number,
        None if owns => open_path(cx, file, flags, opener)?,
        None => {
            return OsPath::convert(cx, file)
                .and(Err(Type::ValueError.error("Cannot use closefd=False with file name")));
        }
    };
    let mut outcome = this.adopt(number, flags, owns, file);
    if outcome.is_ok() && !class_of(this.value()).is_builtin() {
        outcome = set_attribute(cx, this.value(), Str::interned("name"), file);
    }
    if outcome.is_err() {
        this.set_number(if given.is_some() { -1 } else { number });
        _ = this.release();
    } else {
        finalizing::watch(this.value());
        if number > libc::STDERR_FILENO {
            note_opened(cx, Descriptor { number }, this.is_written_on_disk());
        }
    }
    outcome
}

#[builtin]
fn read(cx: Cx, this: FileIO, size: Option<Value>) -> Result<Option<Bytes>> {
    let Some(size) = limit(cx, size)? else { return readall(cx, this) };
    this.read_some(cx, size)?.map(|data| Bytes::try_new(&data).ok_or_else(memory_error)).transpose()
}

#[builtin]
fn readall(cx: Cx, this: FileIO) -> Result<Option<Bytes>> {
    this.read_rest(cx, Vec::new())
}

#[builtin]
fn readinto(cx: Cx, this: FileIO, buffer: Value) -> Result<Option<usize>> {
    let target = Writable::of(cx, buffer, "readinto")?;
    let Some(data) = this.read_some(cx, target.size)? else { return Ok(None) };
    target.fill(&data).map(Some)
}

#[builtin]
fn write(cx: Cx, this: FileIO, data: Value) -> Result<Option<usize>> {
    let written = this.write_some(cx, Arc::new(to_vec(cx, data)?), 0)?;
    // A signal may have cut it short.
    handle_signals(cx).and(Ok(written))
}

#[builtin]
fn seek(this: FileIO, position: i64, whence: Option<i64>) -> Result<i64> {
    this.move_to(position, whence.unwrap_or(0))
}

#[builtin]
fn tell(this: FileIO) -> Result<i64> {
    this.move_to(0, libc::SEEK_CUR.into())
}

#[builtin]
fn truncate(cx: Cx, this: FileIO, size: Option<Value>) -> Result<i64> {
    let file = this.descriptor_for(libc::O_RDONLY, "writing")?;
    let size = if let Some(size) = present(size) { to_index(cx, size)? } else { tell(this)? };
    transfer(cx, this.is_regular(), move || fs::ftruncate(file.fd(), size as u64)).and(Ok(size))
}

#[builtin]
fn flush(this: FileIO) -> Result<()> {
    if this.is_closed() { Err(crate::support::closed_error()) } else { Ok(()) }
}

#[builtin]
pub(crate) fn close(cx: Cx, this: FileIO) -> Result<()> {
    let flushed = if this.is_closed() || is_plain(this.value()) { Ok(NONE) } else { ask(cx, this.value(), "flush") };
    finalizing::unwatch(this.value());
    after(flushed, this.release())
}

#[builtin]
pub(crate) fn seekable(this: FileIO) -> Result<Value> {
    this.descriptor()?;
    if this.can_seek().is_null() {
        _ = tell(this);
    }
    Ok(this.can_seek())
}

#[builtin]
fn readable(this: FileIO) -> Result<bool> {
    this.descriptor().and(Ok(this.flags() & libc::O_ACCMODE != libc::O_WRONLY))
}

#[builtin]
fn writable(this: FileIO) -> Result<bool> {
    this.descriptor().and(Ok(this.flags() & libc::O_ACCMODE != libc::O_RDONLY))
}

#[builtin]
fn fileno(this: FileIO) -> Result<i64> {
    Ok(this.descriptor()?.number.into())
}

#[builtin]
pub(crate) fn isatty(this: FileIO) -> Result<bool> {
    let file = this.descriptor()?;
    Ok(!this.is_regular() && rustix::termios::isatty(file.fd()))
}

#[builtin(getter)]
fn closed(this: FileIO) -> bool {
    this.is_closed()
}

#[builtin(getter)]
fn closefd(this: FileIO) -> bool {
    this.owns_descriptor()
}

#[builtin(getter)]
fn mode(this: FileIO) -> Str {
    let letter = match this.flags() {
        flags if flags & libc::O_EXCL != 0 => 'x',
        flags if flags & libc::O_APPEND != 0 => 'a',
        flags if flags & libc::O_ACCMODE == libc::O_WRONLY => 'w',
        _ => 'r',
    };
    format!("{letter}b{}", if this.flags() & libc::O_RDWR != 0 { "+" } else { "" }).into()
}

#[builtin(getter)]
fn name(this: FileIO) -> Result<Value> {
    non_null(this.name()).ok_or_else(|| no_attribute(this.value(), Str::interned("name")))
}

#[builtin(setter, name = "name")]
fn set_name(this: FileIO, value: Option<Value>) {
    this.set_name(value.unwrap_or(Value::NULL));
}

#[builtin(getter, name = "_blksize")]
fn block_size(this: FileIO) -> usize {
    this.block_size()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: FileIO) -> Result<Str> {
    let class = class_name(this.value());
    if this.is_closed() {
        return Ok(format!("<{class} [closed]>").into());
    }
    let shown = shown_attribute(cx, this.value(), "name")?;
    let shown = if shown.is_empty() { format!(" fd={}", this.number()) } else { shown };
    Ok(format!("<{class}{shown} mode='{}' closefd={}>", mode(this), if closefd(this) { "True" } else { "False" })
        .into())
}

#[builtin(name = "_dealloc_warn")]
fn warn_unclosed(cx: Cx, this: FileIO, source: Value) -> Result<()> {
    if !this.is_closed() && this.owns_descriptor() { finalizing::warn_unclosed(cx, source) } else { Ok(()) }
}
