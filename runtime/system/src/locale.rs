//! `_locale`. Invariant: the locale is read and changed only by the thread that has the heap, and libc's text is copied at once.

use libc::{c_char, c_int, wchar_t};
use sidewinder_calls::{CInt, OsPath, c_text, libc_constants, list_of};
use sidewinder_core::prelude::*;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

#[rustfmt::skip]
const CATEGORIES: &[(&str, i64)] = libc_constants! { LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME };

#[rustfmt::skip]
const ITEMS: &[(&str, i64)] = libc_constants! {
    DAY_1 DAY_2 DAY_3 DAY_4 DAY_5 DAY_6 DAY_7 ABDAY_1 ABDAY_2 ABDAY_3 ABDAY_4 ABDAY_5 ABDAY_6 ABDAY_7
    MON_1 MON_2 MON_3 MON_4 MON_5 MON_6 MON_7 MON_8 MON_9 MON_10 MON_11 MON_12
    ABMON_1 ABMON_2 ABMON_3 ABMON_4 ABMON_5 ABMON_6 ABMON_7 ABMON_8 ABMON_9 ABMON_10 ABMON_11 ABMON_12
    AM_STR PM_STR D_T_FMT D_FMT T_FMT T_FMT_AMPM ERA_D_FMT ERA_D_T_FMT ERA_T_FMT
    CODESET CRNCYSTR RADIXCHAR THOUSEP YESEXPR NOEXPR
};

unsafe extern "C" {
    fn wcscoll(left: *const wchar_t, right: *const wchar_t) -> c_int;
    fn wcsxfrm(room: *mut wchar_t, text: *const wchar_t, size: usize) -> usize;
}

#[builtin(name = "_locale")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CATEGORIES);
    module.add_numbers(cx, ITEMS);
    module.add(cx, "CHAR_MAX", from_i64(c_char::MAX.into()));
    module.keep_class(cx, Class::builtin(cx, ClassSpec::derived("locale.Error", Type::Exception), &[]));
    module.define(cx, definitions![setlocale, localeconv, nl_langinfo, strcoll, strxfrm]);
    // CPython does this as it starts, and takes the C locale for its UTF-8 variant unless `LC_ALL` insists.
    choose(libc::LC_CTYPE, Some(c""));
    let is_plain = Str::of(choose(libc::LC_CTYPE, None)).is_some_and(|name| name.is("C"));
    if is_plain && std::env::var_os("LC_ALL").is_none_or(|name| name.is_empty()) {
        choose(libc::LC_CTYPE, Some(c"C.UTF-8"));
    }
}

/// Returns the name of the locale, or `None` if it is refused.
fn choose(category: c_int, name: Option<&CStr>) -> Value {
    // SAFETY: the module's invariant.
    unsafe { c_text(libc::setlocale(category, name.map_or(null(), CStr::as_ptr))) }
}

#[builtin]
fn setlocale(cx: Cx, category: CInt, locale: Option<Value>) -> Result<Value> {
    let name = match present(locale) {
        Some(name) if Str::of(name).is_some() => Some(OsPath::convert(cx, name)?.to_c()),
        Some(other) => {
            return Err(Type::TypeError.error_about("setlocale() argument 2 must be str or None, not {}", other));
        }
        None => None,
    };
    let complaint = if name.is_some() { "unsupported locale setting" } else { "locale query failed" };
    let chosen = choose(category.number, name.as_deref());
    if chosen != NONE {
        return Ok(chosen);
    }
    let error = call_1(cx, kept_class("Error").value(), Str::from_text(complaint).value())?;
    Err(Exception::of(error).expect("its class is an exception's"))
}

/// The sizes of the groups of digits. A zero at the end repeats the last, and `CHAR_MAX` ends the grouping.
fn grouping(sizes: &CStr) -> Value {
    let sizes = if sizes.is_empty() { &[] } else { sizes.to_bytes_with_nul() };
    let end = sizes.iter().position(|&size| size as c_char == c_char::MAX).map_or(sizes.len(), |last| last + 1);
    list_of(sizes[..end].iter().map(|&size| from_i64((size as c_char).into()))).value()
}

#[builtin]
fn localeconv() -> Dict {
    let conventions = Dict::empty();
    macro_rules! add {
        ($source:ident, $convert:expr, $($field:ident)*) => {
            $(conventions.append_name(Str::interned(stringify!($field)), $convert($source.$field));)*
        };
    }
    // SAFETY: the module's invariant. The structure always exists, and each of its pointers is to a C string.
    unsafe {
        let it = *libc::localeconv();
        add!(it, c_text, int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign);
        add!(it, c_text, decimal_point thousands_sep);
        add!(it, |sizes| grouping(CStr::from_ptr(sizes)), mon_grouping grouping);
        let number = |number: c_char| from_i64(number.into());
        add!(it, number, int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space);
        add!(it, number, p_sign_posn n_sign_posn);
    }
    conventions
}

#[builtin]
fn nl_langinfo(key: CInt) -> Result<Value> {
    if !ITEMS.iter().any(|&(_, item)| item == i64::from(key.number)) {
        return Err(Type::ValueError.error("unsupported langinfo constant"));
    }
    // SAFETY: the module's invariant. Each of those items is a C string.
    Ok(unsafe { c_text(libc::nl_langinfo(key.number)) })
}

/// With a null after it.
fn widen(text: Str) -> Result<Vec<wchar_t>> {
    if text.codes().any(|code| code == 0) {
        return Err(Type::ValueError.error("embedded null character"));
    }
    Ok(text.codes().chain([0]).map(|code| code as wchar_t).collect())
}

#[builtin]
fn strcoll(left: Str, right: Str) -> Result<i64> {
    let (left, right) = (widen(left)?, widen(right)?);
    // SAFETY: both end with a null.
    Ok(unsafe { wcscoll(left.as_ptr(), right.as_ptr()) }.into())
}

#[builtin]
fn strxfrm(text: Str) -> Result<Str> {
    let text = widen(text)?;
    // SAFETY: the text ends with a null, and the first call only measures what the second writes.
    let key = unsafe {
        let mut key = vec![0_u32; wcsxfrm(null_mut(), text.as_ptr(), 0) + 1];
        wcsxfrm(key.as_mut_ptr().cast(), text.as_ptr(), key.len());
        key
    };
    if let Some(weight) = key.iter().find(|&&weight| weight > char::MAX.into()) {
        return Err(Type::ValueError.error(format!("character U+{weight:x} is not in range [U+0000; U+10ffff]")));
    }
    Ok(Str::from_units(&key[..key.len() - 1]))
}
