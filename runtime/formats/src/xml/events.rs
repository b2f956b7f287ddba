//! What the parser reports: a call of a handler, with its arguments as plain data.

macro_rules! handlers {
    ($($Handler:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Handler { $($Handler),* }

        pub(super) const HANDLER_NAMES: &[&str] = &[$($name),*];
    };
}

handlers! {
    StartElement "StartElementHandler", EndElement "EndElementHandler", Instruction "ProcessingInstructionHandler",
    Text "CharacterDataHandler", UnparsedEntity "UnparsedEntityDeclHandler", Notation "NotationDeclHandler",
    StartNamespace "StartNamespaceDeclHandler", EndNamespace "EndNamespaceDeclHandler", Comment "CommentHandler",
    StartCdata "StartCdataSectionHandler", EndCdata "EndCdataSectionHandler", Default "DefaultHandler",
    DefaultExpanding "DefaultHandlerExpand", NotStandalone "NotStandaloneHandler",
    ExternalEntity "ExternalEntityRefHandler", StartDoctype "StartDoctypeDeclHandler", EndDoctype "EndDoctypeDeclHandler",
    Entity "EntityDeclHandler", XmlDeclaration "XmlDeclHandler", ElementType "ElementDeclHandler",
    AttributeList "AttlistDeclHandler", SkippedEntity "SkippedEntityHandler",
}

pub(super) enum Argument {
    Absent,
    Number(usize),
    /// For a flag that may be left out.
    MinusOne,
    Text(String),
    /// Text that recurs, and is interned.
    Name(String),
    /// Names and values in turn.
    Attributes(Vec<Argument>),
    Tuple(Vec<Argument>),
}

impl Argument {
    pub fn name(name: &str) -> Argument {
        Argument::Name(name.into())
    }

    pub fn optional(name: Option<impl AsRef<str>>) -> Argument {
        name.map_or(Argument::Absent, |name| Argument::name(name.as_ref()))
    }
}

pub(super) struct Event {
    pub handler: Handler,
    pub arguments: Vec<Argument>,
    /// Where in the parser's buffer it is said to be.
    pub offset: usize,
}
