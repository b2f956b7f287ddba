//! Compiles every embedded module, and writes the data and the index that `src/lib.rs` describes.

mod patches;

use sidewinder_compiler::{Mode, compile, decode_source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

/// They need a window system, a bundled wheel, or another implementation.
const LEFT_OUT: &[&str] = &[
    "_dummy_os.py",
    "_dummy_thread.py",
    "_pycodecs.py",
    "dummy_threading.py",
    "ensurepip",
    "idlelib",
    "tkinter",
    "turtle.py",
    "turtledemo",
    "venv",
];
const DEFLATE_LEVEL: u8 = 3;

fn main() {
    println!("cargo::rerun-if-changed=python");
    let mut files = BTreeMap::new();
    files.extend(sources(Path::new(rustpython_pylib::LIB_PATH), "lib/"));
    files.extend(sources(Path::new("python"), ""));
    let files: Vec<_> = files.into_iter().collect();
    let share = files.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let built: Vec<[Vec<u8>; 3]> = thread::scope(|scope| {
        let work = |chunk: &[(String, PathBuf)]| chunk.iter().map(|(path, file)| build(path, file)).collect::<Vec<_>>();
        let workers: Vec<_> = files.chunks(share).map(|chunk| scope.spawn(move || work(chunk))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("every module compiles")).collect()
    });
    let (mut data, mut index) = (Vec::new(), vec![[[0; 2]; 3]; built.len()]);
    for column in 0..3 {
        for (row, parts) in index.iter_mut().zip(&built) {
            row[column] = [data.len(), data.len() + parts[column].len()];
            data.extend(&parts[column]);
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("data"), data).expect("the build folder is writable");
    fs::write(out.join("index.rs"), format!("{index:?}")).expect("the build folder is writable");
}

/// The Python files under `folder`, by their paths from there with `prefix` in front.
fn sources(folder: &Path, prefix: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() != 1 || !LEFT_OUT.iter().any(|name| entry.file_name() == *name);
    let files = walkdir::WalkDir::new(folder).into_iter().filter_entry(is_wanted);
    let files = files.map(|entry| entry.expect("the library is readable").into_path());
    files.filter(|file| file.extension().is_some_and(|it| it == "py")).map(move |file| {
        (format!("{prefix}{}", file.strip_prefix(folder).expect("it was found there").display()), file)
    })
}

fn build(path: &str, file: &Path) -> [Vec<u8>; 3] {
    let bytes = fs::read(file).expect("the library is readable");
    let source = decode_source(&bytes, path).unwrap_or_else(|error| panic!("{path}: {error:?}"));
    let source = patches::apply(path, source);
    let unit = compile(&source, path, Mode::Module).unwrap_or_else(|error| panic!("{path}: {error:?}"));
    [path.into(), unit.to_bytes(), miniz_oxide::deflate::compress_to_vec(source.as_bytes(), DEFLATE_LEVEL)]
}
