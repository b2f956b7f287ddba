//! Invariant: the code that the tutorial shows is the code that runs.

use std::path::Path;

const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");

fn unindented(text: &str) -> String {
    text.trim().lines().map(|line| format!("{}\n", line.trim())).collect()
}

fn sources(folder: &Path) -> Vec<String> {
    let read = |path: &Path| match path.is_dir() {
        true => sources(path),
        false => vec![unindented(&std::fs::read_to_string(path).unwrap())],
    };
    folder.read_dir().unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn each_snippet_is_in_an_example() {
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    for language in ["rust\n", "lisp\n"] {
        let snippets: Vec<_> = TUTORIAL.split("```").filter_map(|block| block.strip_prefix(language)).collect();
        assert!(!snippets.is_empty(), "the tutorial has no {language}");
        for snippet in snippets {
            // This comment stands for lines that are left out.
            let parts: Vec<_> = snippet.split("// ..\n").map(unindented).collect();
            let has_all =
                |source: &str| parts.iter().try_fold(source, |rest, part| Some(rest.split_once(part)?.1)).is_some();
            assert!(sources.iter().any(|source| has_all(source)), "no example has:\n{snippet}");
        }
    }
}
