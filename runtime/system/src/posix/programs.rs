//! Running another program: in place of this one, or beside it.

use crate::signal::signal_set;
use sidewinder_builtins::system::os_error;
use sidewinder_calls::{NO_PATHS, OsPath, prepare_to_start_program, system_call, to_c_int};
use sidewinder_core::prelude::*;
use std::ffi::{CString, c_char};
use std::io;
use std::mem::zeroed;

const OPEN: i64 = 0;
const CLOSE: i64 = 1;
const DUPLICATE: i64 = 2;

const ACTIONS: &[(&str, i64)] =
    &[("POSIX_SPAWN_OPEN", OPEN), ("POSIX_SPAWN_CLOSE", CLOSE), ("POSIX_SPAWN_DUP2", DUPLICATE)];

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, ACTIONS);
    module.define(cx, definitions![execv, execve, system, posix_spawn, posix_spawnp]);
}

#[collects]
pub(crate) fn c_strings(cx: Cx, items: Value) -> Result<Vec<CString>> {
    let mut all = Vec::<CString>::new();
    for item in List::collect(cx, items)?.to_vec() {
        all.push(OsPath::convert(cx, item)?.to_c());
    }
    Ok(all)
}

/// As C takes a list of strings. They are borrowed.
pub(crate) fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect()
}

#[collects]
fn arguments(cx: Cx, function: &'static str, argv: Value) -> Result<Vec<CString>> {
    if List::of(argv).is_none() && Tuple::of(argv).is_none() {
        return Err(Type::TypeError.error(format!("{function}: argv must be a tuple or list")));
    }
    let all = c_strings(cx, argv)?;
    match all.first() {
        None => Err(Type::ValueError.error(format!("{function}: argv must not be empty"))),
        Some(first) if first.is_empty() => {
            Err(Type::ValueError.error(format!("{function}: argv first element cannot be empty")))
        }
        Some(_) => Ok(all),
    }
}

/// `None` stands for this process's own.
#[collects]
fn variables(cx: Cx, function: &'static str, environment: Value) -> Result<Vec<CString>> {
    let environment = if environment == NONE { super::process::environment(cx)?.value() } else { environment };
    let entries = mapping_entries(cx, environment)?;
    let mut all = Vec::<CString>::new();
    for (key, item) in
        entries.ok_or_else(|| Type::TypeError.error(format!("{function}: environment must be a mapping object")))?
    {
        let (name, value) =
            (OsPath::convert(cx, key)?.to_c().into_bytes(), OsPath::convert(cx, item)?.to_c().into_bytes());
        if name.is_empty() || name[1..].contains(&b'=') {
            return Err(Type::ValueError.error("illegal environment variable name"));
        }
        all.push(CString::new([name, value].join(&b'=')).expect("neither has a null"));
    }
    Ok(all)
}

#[builtin]
fn execv(cx: Cx, path: OsPath, argv: Value) -> Result<()> {
    let argv = arguments(cx, "execv", argv)?;
    prepare_to_start_program(cx)?;
    // SAFETY: the strings outlive the call.
    unsafe { libc::execv(path.to_c().as_ptr(), pointers(&argv).as_ptr()) };
    Err(os_error(io::Error::last_os_error(), &[]))
}

#[builtin]
fn execve(cx: Cx, #[named] path: Value, #[named] argv: Value, #[named] env: Value) -> Result<()> {
    if env == NONE {
        return Err(Type::TypeError.error("execve: environment must be a mapping object"));
    }
    let open = super::status::as_descriptor(cx, path)?;
    let name = if open.is_some() { CString::default() } else { OsPath::convert(cx, path)?.to_c() };
    let (words, settings) = (arguments(cx, "execve", argv)?, variables(cx, "execve", env)?);
    prepare_to_start_program(cx)?;
    // SAFETY: the strings outlive the call.
    unsafe {
        match open {
            Some(file) => libc::fexecve(file.number, pointers(&words).as_ptr(), pointers(&settings).as_ptr()),
            None => libc::execve(name.as_ptr(), pointers(&words).as_ptr(), pointers(&settings).as_ptr()),
        }
    };
    Err(os_error(io::Error::last_os_error(), &[path]))
}

#[builtin]
fn system(cx: Cx, #[named] command: OsPath) -> Result<i64> {
    let line = command.to_c();
    prepare_to_start_program(cx)?;
    // SAFETY: the string outlives the call.
    system_call(cx, NO_PATHS, move || Ok(unsafe { libc::system(line.as_ptr()) }.into()))
}

/// What libc is to do in the child.
struct Preparation {
    actions: libc::posix_spawn_file_actions_t,
    attributes: libc::posix_spawnattr_t,
    flags: i32,
}

// SAFETY: what it points to is libc's memory, and its own.
unsafe impl Send for Preparation {}

sidewinder_gc::root_as_nothing!(Preparation);

impl Drop for Preparation {
    fn drop(&mut self) {
        // SAFETY: `new` has initialized both.
        unsafe {
            libc::posix_spawn_file_actions_destroy(&raw mut self.actions);
            libc::posix_spawnattr_destroy(&raw mut self.attributes);
        }
    }
}

fn succeeded(code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(os_error(io::Error::from_raw_os_error(code), &[])) }
}

#[collects]
impl Preparation {
    fn new() -> Preparation {
        // SAFETY: these calls only clear the structures, which may then be moved.
        unsafe {
            let mut it = Preparation { actions: zeroed(), attributes: zeroed(), flags: 0 };
            libc::posix_spawn_file_actions_init(&raw mut it.actions);
            libc::posix_spawnattr_init(&raw mut it.attributes);
            it
        }
    }

    fn add_action(&mut self, cx: Cx, action: Value) -> Result<()> {
        let parts = Tuple::of(action).filter(|parts| parts.len() > 0);
        let parts =
            parts.ok_or_else(|| Type::TypeError.error("Each file_actions element must be a non-empty tuple"))?;
        let kind = to_index(cx, parts.get(0))?;
        let wanted = [5, 2, 3]
            .get(kind as usize)
            .copied()
            .ok_or_else(|| Type::TypeError.error("Unknown file_actions identifier"))?;
        if parts.len() != wanted {
            return Err(Type::TypeError.error(format!("This file_action tuple must have {wanted} elements")));
        }
        let (file, last) = (to_c_int(cx, parts.get(1))?, to_c_int(cx, parts.get(wanted - 1))?);
        let (path, flags) = if kind == OPEN {
            (OsPath::convert(cx, parts.get(2))?.to_c(), to_c_int(cx, parts.get(3))?)
        } else {
            Default::default()
        };
        // SAFETY: the actions are initialized, and libc copies the path.
        succeeded(unsafe {
            match kind {
                OPEN => libc::posix_spawn_file_actions_addopen(
                    &raw mut self.actions,
                    file,
                    path.as_ptr(),
                    flags,
                    last as u32,
                ),
                CLOSE => libc::posix_spawn_file_actions_addclose(&raw mut self.actions, file),
                _ => libc::posix_spawn_file_actions_adddup2(&raw mut self.actions, file, last),
            }
        })
    }

    fn add_option(&mut self, cx: Cx, name: Str, value: Value) -> Result<()> {
        if name.is("file_actions") {
            for action in if value == NONE { Vec::new() } else { List::collect(cx, value)?.to_vec() } {
                self.add_action(cx, action)?;
            }
        } else if name.is("resetids") || name.is("setsid") {
            let flag = if name.is("setsid") { libc::POSIX_SPAWN_SETSID.into() } else { libc::POSIX_SPAWN_RESETIDS };
            self.flags |= if is_true(cx, value)? { flag } else { 0 };
        } else if name.is("setpgroup") && value != NONE {
            let group = to_c_int(cx, value)?;
            self.flags |= libc::POSIX_SPAWN_SETPGROUP;
            // SAFETY: the attributes are initialized.
            succeeded(unsafe { libc::posix_spawnattr_setpgroup(&raw mut self.attributes, group) })?;
        } else if name.is("setsigmask") || name.is("setsigdef") {
            let (signals, is_mask) = (signal_set(cx, value)?, name.is("setsigmask"));
            self.flags |= if is_mask { libc::POSIX_SPAWN_SETSIGMASK } else { libc::POSIX_SPAWN_SETSIGDEF };
            let set = if is_mask { libc::posix_spawnattr_setsigmask } else { libc::posix_spawnattr_setsigdefault };
            // SAFETY: the attributes are initialized, and libc copies the set.
            succeeded(unsafe { set(&raw mut self.attributes, &raw const signals) })?;
        } else if name.is("scheduler") && value != NONE {
            return Err(unsupported("the scheduler argument of posix_spawn"));
        } else if !name.is("scheduler") && !name.is("setpgroup") {
            return Err(Type::TypeError.error(format!("posix_spawn() got an unexpected keyword argument '{name}'")));
        }
        Ok(())
    }
}

#[collects]
fn spawn(cx: Cx, searches: bool, path: OsPath, argv: Value, env: Value, options: Keywords) -> Result<i64> {
    let (words, settings) = (arguments(cx, "posix_spawn", argv)?, variables(cx, "posix_spawn", env)?);
    let mut preparation = Preparation::new();
    for (name, value) in options.to_vec() {
        preparation.add_option(cx, name, value)?;
    }
    prepare_to_start_program(cx)?;
    let (mut child, start) = (0, if searches { libc::posix_spawnp } else { libc::posix_spawn });
    // SAFETY: all that it is given is initialized, and outlives the call.
    let code = unsafe {
        libc::posix_spawnattr_setflags(&raw mut preparation.attributes, preparation.flags as i16);
        let (actions, attributes) = (&raw const preparation.actions, &raw const preparation.attributes);
        start(
            &raw mut child,
            path.to_c().as_ptr(),
            actions,
            attributes,
            pointers(&words).as_ptr().cast(),
            pointers(&settings).as_ptr().cast(),
        )
    };
    if code == 0 { Ok(child.into()) } else { Err(os_error(io::Error::from_raw_os_error(code), &[path.given])) }
}

#[builtin]
fn posix_spawn(cx: Cx, path: OsPath, argv: Value, env: Value, options: Keywords) -> Result<i64> {
    spawn(cx, false, path, argv, env, options)
}

#[builtin]
fn posix_spawnp(cx: Cx, path: OsPath, argv: Value, env: Value, options: Keywords) -> Result<i64> {
    spawn(cx, true, path, argv, env, options)
}
