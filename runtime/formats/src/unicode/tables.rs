//! What `scripts/unicode_tables.py` has written. Each table is parsed when it is first used.

use std::sync::OnceLock;

pub(super) struct Table {
    name: &'static str,
    /// In order: the first and last code points of a run, and their value.
    runs: OnceLock<Vec<(u32, u32, &'static str)>>,
}

macro_rules! tables {
    ($($(#[$doc:meta])* $TABLE:ident $name:literal;)*) => {
        $($(#[$doc])* pub(super) static $TABLE: Table = Table { name: $name, runs: OnceLock::new() };)*
    };
}

tables! {
    /// Such as `<font>`, for a character with a compatibility mapping.
    TAG "tag";
    /// That mapping, where it is not the character's NFKD.
    PARTIAL_MAPPING "partial_mapping";
    /// For all but decimal digits: a float, or `@` and what to add to the code point.
    NUMBER "number";
    /// The rest are about Unicode 3.2.
    WAS_ASSIGNED "was_assigned";
    UNCORRECTED "uncorrected";
    OLD_CATEGORY "old_category";
    OLD_DIRECTION "old_bidirectional";
    OLD_MIRRORED "old_mirrored";
    OLD_WIDTH "old_east_asian_width";
}

impl Table {
    fn parse(&self) -> Option<Vec<(u32, u32, &'static str)>> {
        let line =
            include_str!("tables.txt").lines().find_map(|line| line.strip_prefix(self.name)?.strip_prefix(';'))?;
        let run = |entry: &'static str| {
            let mut parts = entry.split(',');
            let mut code = || u32::from_str_radix(parts.next()?, 16).ok();
            Some((code()?, code()?, parts.next()?))
        };
        line.split(';').map(run).collect()
    }

    pub fn get(&self, code: u32) -> Option<&'static str> {
        let runs = self.runs.get_or_init(|| self.parse().expect("the script has written this table"));
        runs.get(runs.partition_point(|run| run.1 < code)).filter(|run| run.0 <= code).map(|run| run.2)
    }
}
