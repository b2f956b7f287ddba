//! Where the command is.

use sidewinder_builtins::system::{absolute, describe_os_error};
use std::path::PathBuf;
use std::{env, fs};

pub struct Executable {
    /// As it was started, with its symbolic links, so that a program can start it again in the same way.
    pub path: PathBuf,
    /// What the paths of the embedded library start with: the real path, made valid UTF-8, and a slash.
    pub library_root: String,
}

impl Executable {
    pub fn find() -> Result<Executable, String> {
        let real = env::current_exe().map_err(|error| format!("can't find itself: {}", describe_os_error(&error)))?;
        let library_root = format!("{}/", real.to_string_lossy());
        let name = PathBuf::from(env::args_os().next().unwrap_or_default());
        let is_searched_for = !name.as_os_str().as_encoded_bytes().contains(&b'/');
        let folders = if is_searched_for { env::var_os("PATH").unwrap_or_default() } else { Default::default() };
        let mut candidates = env::split_paths(&folders).map(|folder| absolute(&folder.join(&name)));
        // Whoever starts a process may give it any name.
        let is_this =
            |path: &PathBuf| *path == real || path.exists() && fs::canonicalize(path).is_ok_and(|it| it == real);
        Ok(Executable { path: candidates.find(is_this).unwrap_or(real), library_root })
    }
}
