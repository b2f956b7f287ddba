//! Links the command so that starting it touches few pages.

use std::env;
use std::process::Command;

/// The first version of glibc that loads packed relocations.
const PACKING_SINCE: (u32, u32) = (2, 36);

fn glibc_version() -> Option<(u32, u32)> {
    let output = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut numbers = output.trim().strip_prefix("glibc ")?.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

fn main() {
    println!("cargo::rerun-if-changed=layout.ld");
    let target = env::var("TARGET").expect("Cargo sets it");
    if target.ends_with("linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-T{}/layout.ld", env!("CARGO_MANIFEST_DIR"));
        if env::var("HOST") == Ok(target) && glibc_version() >= Some(PACKING_SINCE) {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
}
