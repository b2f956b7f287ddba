//! The JIT's log, summary and page, and the `jit` module.

use crate::command::{in_folders, printed, run, save};
use crate::{finish, sidewinder};
use libtest_mimic::Trial;
use serde_json::Value;
use std::fs;
use std::path::Path;

const CHANGING: &str = "\
step = 1
def total(items):
    result = 0
    for x in items:
        result += x * step  # <script>alert('&')</script>
    return result
total([1] * 2000)
total([1, 2.5] * 1000)
step = 2
print(total([[0] * 1000 and 1 for _ in range(2000)]))
";

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        text_log,
        json_log,
        first_version_of_the_json_log,
        children_keep_their_own_logs,
        forked_children_keep_their_own_logs,
        closed_log,
        sampling_outlives_a_reset_of_its_signal,
        summary_points_at_the_cause,
        page_keeps_text_as_text,
        names_for_perf,
        jit_module,
    ]
    .into_iter()
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

fn text_log(folder: &Path) {
    save(folder, "script.py", CHANGING);
    assert_eq!(run(folder, &["--jit-log", "log", "script.py"]), printed("4000\n"));
    for log in [read(folder, "log"), run(folder, &["--jit-log=-", "script.py"]).stderr] {
        assert!(log.starts_with("# sidewinder-jit-log, version 1\n# trace 0: loop at"), "{log}");
        for part in ["# > optimized  (at ", "script.py:5 in total: result += x * step", "# > assembly", "jmp loop\n"] {
            assert!(log.contains(part), "{part}: {log}");
        }
        let invalidation = log.lines().find(|line| line.starts_with("# invalidate trace 0")).expect(&log);
        assert!(invalidation.contains("script.py:9 in <module>: step = 2"), "{invalidation}");
        assert!(!log.contains("# exit 1 of") && !log.contains("# gc"), "{log}");
    }
    let exits = run(folder, &["--jit-log", "-", "--jit-log-categories", "exits", "script.py"]).stderr;
    assert!(exits.contains(": `x` was int, now float, at script.py:5") && !exits.contains("# trace"), "{exits}");
    assert_eq!(
        run(folder, &["--jit", "off", "--jit-log", "-", "script.py"]).stderr,
        "# sidewinder-jit-log, version 1\n"
    );
}

/// Each kind of section with its keys, and those of the sections inside.
fn outline(log: &str) -> Vec<String> {
    let mut lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(lines.next().unwrap(), serde_json::json!({"format": "sidewinder-jit-log", "version": 1}));
    let sections = lines.flat_map(|it| it["sections"].as_array().cloned().unwrap_or_default().into_iter().chain([it]));
    let describe = |section: Value| {
        assert!(section["start"].as_f64() >= Some(0.0) && section["seconds"].as_f64() >= Some(0.0), "{section}");
        format!("{} {:?}", section["section"], section.as_object().unwrap().keys().collect::<Vec<_>>())
    };
    sections.map(describe).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn whole_json_log(folder: &Path) -> String {
    save(folder, "script.py", CHANGING);
    assert_eq!(run(folder, &["--jit-log", "log.jsonl", "--jit-log-categories", "all", "script.py"]), printed("4000\n"));
    read(folder, "log.jsonl")
}

fn json_log(folder: &Path) {
    let log = whole_json_log(folder);
    let sections: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = |kind: &str| sections.iter().find(|section| section["section"] == kind).expect(kind);
    let parts: Vec<_> = first("trace")["sections"].as_array().unwrap().iter().map(|part| &part["section"]).collect();
    assert_eq!(parts, ["recorded", "optimized", "assembly"]);
    assert_eq!((&first("trace")["kind"], &first("trace")["location"]["line"]), (&"loop".into(), &4.into()));
    assert_eq!(first("invalidation")["location"]["text"], "step = 2");
    assert!(first("gc")["allocated_bytes"].as_u64() > Some(0) && first("exit")["reason"].is_string());
}

/// What a reader of that version relies on is still written.
fn first_version_of_the_json_log(folder: &Path) {
    let now = outline(&whole_json_log(folder));
    for kind in outline(include_str!("log_version_1.jsonl")) {
        assert!(now.contains(&kind), "{kind} is not among {now:?}");
    }
}

fn children_keep_their_own_logs(folder: &Path) {
    let code = "import subprocess, sys\nfor i in range(1000): pass\nsubprocess.run([sys.executable, '-c', 'for child in range(1000): pass'])";
    let outcome = finish(sidewinder(folder).env("SIDEWINDER_OPTIONS", "--jit-log 'the log.txt'").args(["-c", code]));
    assert_eq!(outcome, printed(""));
    let logs: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    assert!(logs.len() == 2 && logs.iter().all(|log| log.contains("# trace 0: loop")), "{logs:?}");
    assert!(read(folder, "the log.txt").contains("<string>:2 in"));

    let refused = finish(sidewinder(folder).env("SIDEWINDER_OPTIONS", "--jit-nothing").args(["-c", "print(1)"]));
    assert_eq!((refused.status, refused.stdout.as_str()), (Some(2), ""));
    assert!(refused.stderr.contains("in SIDEWINDER_OPTIONS: invalid option '--jit-nothing'"), "{refused:?}");
}

fn forked_children_keep_their_own_logs(folder: &Path) {
    let code = "import os\nif os.fork() == 0:\n for child in range(1000): pass\n os._exit(0)\nos.wait()\nfor parent in range(1000): pass";
    assert_eq!(run(folder, &["--jit-log", "log.txt", "-c", code]), printed(""));
    let parent = read(folder, "log.txt");
    fs::remove_file(folder.join("log.txt")).unwrap();
    let child =
        fs::read_to_string(fs::read_dir(folder).unwrap().next().expect("there is another").unwrap().path()).unwrap();
    for (log, own, other) in [(parent, "<string>:6 in", "<string>:3 in"), (child, "<string>:3 in", "<string>:6 in")] {
        assert!(log.starts_with("# sidewinder-jit-log") && log.contains(own) && !log.contains(other), "{log}");
    }
}

/// The program's own file gets the log's descriptor.
fn closed_log(folder: &Path) {
    let code = "import os\nos.closerange(3, 99)\nwith open('own', 'w') as file:\n for i in range(1000): pass\n file.write('own')";
    let outcome = run(folder, &["--jit-log", "log.txt", "-c", code]);
    let complaint = "can't write the JIT log 'log.txt': the program has closed it; it stops here\n";
    assert_eq!((outcome.status, &*outcome.stderr, &*read(folder, "own")), (Some(0), complaint, "own"));
}

fn sampling_outlives_a_reset_of_its_signal(folder: &Path) {
    let code = "
import signal, time
signal.signal(signal.SIGRTMAX - 3, signal.SIG_DFL)
end = time.process_time() + 0.05
while time.process_time() < end: pass
try: signal.signal(signal.SIGRTMAX - 3, print)
except OSError as error: print('in use by --jit-summary' in str(error))";
    let outcome = run(folder, &["--jit-summary", "-c", code]);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "True\n"), "{outcome:?}");
}

/// Each runs until it has had enough CPU time to be sampled, however fast the machine is.
fn summary_points_at_the_cause(folder: &Path) {
    for (setup, turn, cause) in [
        ("seen = list(range(20000))", "-1 in seen", "runtime calls of "),
        ("n = 1", "for _ in range(100000): n = n * 3 % 1000003", "compiled code, at "),
    ] {
        let code = format!(
            "import time\ndef main():\n    {setup}\n    while time.process_time() < 0.5:\n        {turn}\nmain()"
        );
        save(folder, "slow.py", &code);
        let summary = run(folder, &["--jit-summary", "--jit-thresholds", "5,5", "slow.py"]).stderr;
        let first = summary.lines().nth(1).unwrap_or_default();
        assert!(
            first.contains(cause) && first.contains("slow.py:5 in main") && summary.lines().count() <= 24,
            "{summary}"
        );
    }
    save(folder, "script.py", CHANGING);
    let summary = run(folder, &["--jit-summary", "script.py"]).stderr;
    assert!(summary.contains("x  `x` was int, now float, at script.py:5 in total"), "{summary}");
    assert!(
        summary.contains("1x  a trace was invalidated") && summary.contains("script.py:9 in <module>"),
        "{summary}"
    );
}

fn page_keeps_text_as_text(folder: &Path) {
    save(folder, "<b>.py", CHANGING);
    assert_eq!(run(folder, &["--jit-report", "page.html", "<b>.py"]), printed("4000\n"));
    let page = read(folder, "page.html");
    assert!(page.contains("&lt;script&gt;alert(") && page.contains("&lt;b&gt;.py"), "{page}");
    assert!(!page.contains("<script") && !page.contains("<b>.py"), "{page}");
    assert!(page.contains(r##"<a href="#trace1">trace 1: bridge"##) && page.contains("jmp loop"), "{page}");
}

fn names_for_perf(folder: &Path) {
    let outcome =
        run(folder, &["--jit-symbols", "perf,gdb", "-c", "import os\nfor i in range(1000): pass\nprint(os.getpid())"]);
    let path = format!("/tmp/perf-{}.map", outcome.stdout.trim());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.ends_with(": loop in <module> at <string>:2")), "{map}");
}

fn jit_module(folder: &Path) {
    let code = "
import jit
def turn(times):
    for _ in range(times): pass
    return jit.counters()['loops']
before = turn(20)
jit.set_thresholds(runs=5)
print(jit.mode(), turn(20) - before, jit.thresholds()['runs'])
jit.reset_thresholds()
print(jit.thresholds()['runs'] >= 300)
for mistake in (lambda: jit.set_thresholds(-1), jit.summary):
    try: mistake()
    except Exception as error: print(type(error).__name__)
";
    assert_eq!(run(folder, &["-c", code]), printed("on 1 5\nTrue\nValueError\nRuntimeError\n"));
}
