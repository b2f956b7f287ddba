//! `pwd` and `grp`. Invariant: libc's entry is copied before this thread lets the heap go, so no other can overwrite it.

use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::c_text;
use sidewinder_calls::{OsPath, list_of, to_owner_id};
use sidewinder_core::prelude::*;

#[builtin(name = "pwd")]
pub(crate) fn initialize_users(cx: Cx, module: Module) {
    module.keep_class(
        cx,
        structure_class(cx, "pwd.struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell"),
    );
    module.define(cx, definitions![getpwuid, getpwnam, getpwall]);
}

#[builtin(name = "grp")]
pub(crate) fn initialize_groups(cx: Cx, module: Module) {
    module.keep_class(cx, structure_class(cx, "grp.struct_group", "gr_name gr_passwd gr_gid gr_mem"));
    module.define(cx, definitions![getgrgid, getgrnam, getgrall]);
}

/// # Safety
/// libc has just returned `entry`.
unsafe fn describe_user(entry: *const libc::passwd) -> Option<Result<Tuple>> {
    // SAFETY: the caller's promise.
    let fields = unsafe {
        let it = entry.as_ref()?;
        let [name, password, details, home, shell] =
            [it.pw_name, it.pw_passwd, it.pw_gecos, it.pw_dir, it.pw_shell].map(|text| c_text(text));
        [name, password, from_i64(it.pw_uid.into()), from_i64(it.pw_gid.into()), details, home, shell]
    };
    Some(structure(kept_class("struct_passwd"), &fields))
}

/// # Safety
/// libc has just returned `entry`.
unsafe fn describe_group(entry: *const libc::group) -> Option<Result<Tuple>> {
    // SAFETY: the caller's promise. The list of members ends with a null.
    let fields = unsafe {
        let it = entry.as_ref()?;
        let members = (0..).map(|index| c_text(*it.gr_mem.add(index))).take_while(|&member| member != NONE);
        [c_text(it.gr_name), c_text(it.gr_passwd), from_i64(it.gr_gid.into()), list_of(members).value()]
    };
    Some(structure(kept_class("struct_group"), &fields))
}

macro_rules! database {
    ($describe:ident, $by_id:ident $id:ident $kind:literal, $by_name:ident, $all:ident: $open:ident $next:ident $close:ident) => {
        #[builtin]
        fn $by_id(cx: Cx, #[named] $id: Value) -> Result<Tuple> {
            let number = match to_owner_id(cx, $id) {
                Err(error) if !error.is(Type::OverflowError) => return Err(error),
                number => number.ok(),
            };
            // SAFETY: the module's invariant.
            if let Some(entry) = number.and_then(|number| unsafe { $describe(libc::$by_id(number)) }) {
                return entry;
            }
            let shown = to_repr(cx, $id)?;
            Err(Type::KeyError.error(format!("{}(): {} not found: {shown}", stringify!($by_id), $kind)))
        }

        #[builtin]
        fn $by_name(cx: Cx, #[named] name: Str) -> Result<Tuple> {
            let text = OsPath::convert(cx, name.value())?.to_c();
            // SAFETY: the module's invariant.
            if let Some(entry) = unsafe { $describe(libc::$by_name(text.as_ptr())) } {
                return entry;
            }
            let shown = to_repr(cx, name.value())?;
            Err(Type::KeyError.error(format!("{}(): name not found: {shown}", stringify!($by_name))))
        }

        #[builtin]
        fn $all() -> Result<List> {
            // SAFETY: the module's invariant.
            unsafe {
                libc::$open();
                let entries: Result<Vec<_>> = std::iter::from_fn(|| $describe(libc::$next())).collect();
                libc::$close();
                entries.map(list_of)
            }
        }
    };
}

database!(describe_user, getpwuid uid "uid", getpwnam, getpwall: setpwent getpwent endpwent);
database!(describe_group, getgrgid id "gid", getgrnam, getgrall: setgrent getgrent endgrent);
