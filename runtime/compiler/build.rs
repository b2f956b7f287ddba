//! Names this version of the compiler by a hash of its source, so that no other version's bytecode is ever run.

fn main() {
    println!("cargo::rerun-if-changed=src");
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry.expect("the source is readable");
        if entry.file_type().is_file() {
            hasher.update(&std::fs::read(entry.path()).expect("the source is readable"));
        }
    }
    println!("cargo::rustc-env=BYTECODE_VERSION={}", hasher.digest());
}
