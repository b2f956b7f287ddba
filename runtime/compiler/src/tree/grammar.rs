//! The kinds of node in Python's `ast` module. Invariant: `grammar.txt` is the only list of them and of their fields.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// A line for each class: its name, `@` if it has a position or `@@` if that must have an end, then each `field:type`.
/// `?` after a type allows `None`, and `*` makes it a list. An indented class derives from the last one that is not.
pub const GRAMMAR: &str = include_str!("grammar.txt");

#[derive(Debug)]
pub struct Kind {
    pub name: &'static str,
    /// Its line in [`GRAMMAR`].
    pub index: usize,
    /// The type that a field names to hold it.
    pub family: &'static str,
    pub has_position: bool,
    pub requires_end: bool,
    pub fields: Vec<Slot>,
}

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub name: &'static str,
    /// A family of nodes, `identifier`, `string`, `int` or `constant`.
    pub family: &'static str,
    /// Of the items, if it is a list.
    pub is_optional: bool,
    pub is_list: bool,
}

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let (mut family, mut marker) = ("", None);
    let kind = |(index, line): (usize, &'static str)| {
        let words: Vec<_> = line.split_whitespace().collect();
        if !line.starts_with(' ') {
            (family, marker) = (words[0], words.iter().copied().find(|word| word.starts_with('@')));
        }
        let fields = words.iter().filter_map(|word| word.split_once(':')).map(|(name, holds)| Slot {
            name,
            family: holds.trim_end_matches(['?', '*']),
            is_optional: holds.contains('?'),
            is_list: holds.ends_with('*'),
        });
        let (has_position, requires_end) = (marker.is_some(), marker == Some("@@"));
        Kind { name: words[0], index, family, has_position, requires_end, fields: fields.collect() }
    };
    GRAMMAR.lines().enumerate().map(kind).collect()
});

impl Kind {
    pub fn all() -> &'static [Kind] {
        &KINDS
    }

    pub(super) fn named(name: &str) -> &'static Kind {
        static BY_NAME: LazyLock<FxHashMap<&str, &Kind>> =
            LazyLock::new(|| KINDS.iter().map(|kind| (kind.name, kind)).collect());
        BY_NAME[name]
    }

    /// Whether it only stands for its family, as `expr` does.
    pub fn is_abstract(&self) -> bool {
        self.name == self.family && self.fields.is_empty()
    }
}

/// An enum of the parser's whose variants are nodes of the same names.
pub(super) trait Symbol: Copy {
    fn name(self) -> &'static str;
    fn named(name: &str) -> Self;
}

macro_rules! symbols {
    ($($Enum:ident: $($Variant:ident)*;)*) => {$(
        impl Symbol for ruff_python_ast::$Enum {
            fn name(self) -> &'static str {
                let names = [$((Self::$Variant, stringify!($Variant))),*];
                names.into_iter().find(|entry| entry.0 == self).expect("a parsed tree has no other variant").1
            }

            fn named(name: &str) -> Self {
                match name {
                    $(stringify!($Variant) => Self::$Variant,)*
                    _ => unreachable!("{name} is of another family"),
                }
            }
        }
    )*};
}

symbols! {
    ExprContext: Load Store Del;
    BoolOp: And Or;
    Operator: Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv;
    UnaryOp: Invert Not UAdd USub;
    CmpOp: Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn;
}
