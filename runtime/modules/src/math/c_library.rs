//! The C library's functions that Rust lacks or computes in another way. CPython calls these, so the last digits agree.

use std::sync::LazyLock;

type Function = extern "C" fn(f64) -> f64;

unsafe extern "C" {
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn acosh(x: f64) -> f64;
    pub safe fn atanh(x: f64) -> f64;
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
}

/// The linker binds this name to Rust's own version, so the C library's is looked up. A static build has only Rust's.
pub fn cbrt(x: f64) -> f64 {
    static SHARED: LazyLock<Option<Function>> = LazyLock::new(|| {
        // SAFETY: the result is null, or else the function that C declares with this signature.
        unsafe {
            std::mem::transmute::<*mut libc::c_void, Option<Function>>(libc::dlsym(libc::RTLD_NEXT, c"cbrt".as_ptr()))
        }
    });
    SHARED.map_or_else(|| x.cbrt(), |function| function(x))
}
