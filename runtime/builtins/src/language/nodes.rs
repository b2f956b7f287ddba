//! `_ast`, and the conversions between its objects and the compiler's trees.
//!
//! Invariant: a tree that is read has the fields and types that the grammar lists. Neither direction recurses
//! over nodes.

use crate::system::{call_embedded, extension, register_modules};
use sidewinder_compiler::Constant;
use sidewinder_compiler::tree::{Field, GRAMMAR, Kind, MAX_TREE_DEPTH, Node, Slot, Tree};
use sidewinder_core::prelude::*;

pub(super) const ONLY_AST: i64 = 0x400;
pub(super) const TYPE_COMMENTS: i64 = 0x1000;
pub(super) const ALLOW_TOP_LEVEL_AWAIT: i64 = 0x2000;
pub(super) const OPTIMIZED_AST: i64 = 0x8000 | ONLY_AST;

const CLASSES: &str = "node classes";
/// Constants are copied, compared and dropped recursively.
const MAX_CONSTANT_DEPTH: usize = 200;

#[collects]
pub(super) fn install(cx: Cx) {
    register_modules(cx, definitions![initialize]);
}

#[builtin(name = "_ast")]
fn initialize(cx: Cx, module: Module) -> Result<()> {
    let classes = Classes::load(cx)?.all;
    for index in 0..classes.len() {
        module.add(cx, Kind::all().get(index).map_or("AST", |kind| kind.name), classes.get(index));
    }
    module.add(cx, "PyCF_ONLY_AST", from_i64(ONLY_AST));
    module.add(cx, "PyCF_TYPE_COMMENTS", from_i64(TYPE_COMMENTS));
    module.add(cx, "PyCF_ALLOW_TOP_LEVEL_AWAIT", from_i64(ALLOW_TOP_LEVEL_AWAIT));
    module.add(cx, "PyCF_OPTIMIZED_AST", from_i64(OPTIMIZED_AST));
    Ok(())
}

#[derive(Clone, Copy, Root)]
pub(super) struct Classes {
    /// The class of each [`Kind`], then `AST`.
    all: Tuple,
    /// For each kind, the instance that all parsed trees share, or `None`.
    shared: Tuple,
}

impl Classes {
    fn loaded() -> Option<Classes> {
        let pair = Tuple::of(extension(CLASSES)?)?;
        Some(Classes { all: Tuple::of(pair.get(0))?, shared: Tuple::of(pair.get(1))? })
    }

    /// The classes, if `value` is an instance of one.
    pub fn of_node(value: Value) -> Option<Classes> {
        Classes::loaded().filter(|classes| {
            Class::of(classes.all.get(Kind::all().len())).is_some_and(|root| class_of(value).is_subclass(root))
        })
    }

    pub fn kind_of(self, value: Value) -> Option<&'static Kind> {
        let index_of = |class: Class| self.all.items().iter().position(|&known| known == class.value());
        class_of(value).mro().filter_map(|class| Kind::all().get(index_of(class)?)).find(|kind| !kind.is_abstract())
    }
}

#[collects]
impl Classes {
    fn load(cx: Cx) -> Result<Classes> {
        if Classes::loaded().is_none() {
            let made = call_embedded(cx, "_nodes", "make_classes", vec![Str::from_text(GRAMMAR).value()])?;
            vm().extensions().insert_name(cx, Str::interned(CLASSES), made);
        }
        Ok(Classes::loaded().expect("they have just been made"))
    }
}

#[collects]
pub(super) fn tree_to_objects(cx: Cx, tree: Tree) -> Result<Value> {
    let classes = Classes::load(cx)?;
    let allocate = get_attribute(cx, Type::Object.class().value(), Str::interned("__new__"))?;
    let objects = List::empty();
    for index in 0..tree.nodes.len() {
        let kind = tree.nodes[index].kind.index;
        let object = match classes.shared.get(kind) {
            NONE => call_1(cx, allocate, classes.all.get(kind))?,
            shared => shared,
        };
        objects.push(object)?;
    }
    for index in 0..tree.nodes.len() {
        for (name, value) in attributes(&tree.nodes[index], objects)? {
            set_attribute(cx, objects.get(index), name, value)?;
        }
    }
    Ok(objects.get(tree.root))
}

fn attributes(node: &Node, objects: List) -> Result<Vec<(Str, Value)>> {
    let fields = node.kind.fields.iter().zip(&node.fields).map(|(slot, field)| (slot.name, to_object(field, objects)));
    let position = Node::POSITION.into_iter().zip(node.position.map(|number| Ok(from_i64(number.into()))));
    let all = fields.chain(position.filter(|_| node.kind.has_position));
    all.map(|(name, value)| Ok((Str::interned(name), value?))).collect()
}

fn to_object(field: &Field, objects: List) -> Result<Value> {
    match field {
        Field::Node(index) => Ok(objects.get(*index)),
        Field::Constant(constant) => Ok(materialize(constant)),
        Field::List(items) => {
            Ok(List::from_slice(&items.iter().map(|item| to_object(item, objects)).collect::<Result<Vec<_>>>()?)
                .value())
        }
    }
}

#[collects]
pub(super) fn objects_to_tree(cx: Cx, classes: Classes, root: Value) -> Result<Tree> {
    // The nodes that have been met, and the index and depth of those whose fields are still to be read.
    let (objects, mut pending) = (List::from_slice(&[root]), vec![(0_usize, 0_usize)]);
    let mut tree = Tree::default();
    tree.nodes.push(blank(classes, root, "mod")?);
    while let Some((index, depth)) = pending.pop() {
        if depth > MAX_TREE_DEPTH {
            let message =
                format!("maximum recursion depth exceeded while traversing '{}' node", tree.nodes[index].kind.name);
            return Err(Type::RecursionError.error(message));
        }
        let first_child = tree.nodes.len();
        for number in 0..tree.nodes[index].kind.fields.len() {
            let slot = tree.nodes[index].kind.fields[number];
            let value = find_attribute(cx, objects.get(index), Str::interned(slot.name))?;
            let field =
                Reader { classes, objects, owner: tree.nodes[index].kind.name, tree: &mut tree }.field(slot, value)?;
            tree.nodes[index].fields.push(field);
        }
        for number in 0..if tree.nodes[index].kind.has_position { Node::POSITION.len() } else { 0 } {
            let value = find_attribute(cx, objects.get(index), Str::interned(Node::POSITION[number]))?;
            read_position(&mut tree.nodes[index], number, value)?;
        }
        pending.extend((first_child..tree.nodes.len()).rev().map(|child| (child, depth + 1)));
    }
    Ok(tree)
}

fn blank(classes: Classes, object: Value, family: &str) -> Result<Node> {
    let kind = classes.kind_of(object).filter(|kind| kind.family == family).ok_or_else(|| {
        Type::TypeError.error(format!("expected some sort of {family}, but got {}", describe(classes, object)))
    })?;
    Ok(Node { kind, fields: Vec::new(), position: [0; 4] })
}

/// Like `repr`, but without running the program's code.
fn describe(classes: Classes, value: Value) -> String {
    match to_constant(value, 0) {
        Ok(constant) => constant.to_string(),
        Err(_) if classes.kind_of(value).is_some() => format!("{}(...)", type_name(value)),
        Err(_) => format!("<{} object>", type_name(value)),
    }
}

fn missing(field: &str, owner: &str) -> Exception {
    Type::TypeError.error(format!("required field \"{field}\" missing from {owner}"))
}

fn to_integer_field(value: Value) -> Result<i32> {
    let Some(number) = as_big(value) else {
        let shown =
            to_constant(value, 0).map_or_else(|_| format!("<{} object>", type_name(value)), |it| it.to_string());
        return Err(Type::ValueError.error(format!("invalid integer value: {shown}")));
    };
    i32::try_from(number).map_err(|_| Type::OverflowError.error("Python int too large to convert to C int"))
}

/// An end that is left out is the start.
fn read_position(node: &mut Node, number: usize, value: Option<Value>) -> Result<()> {
    node.position[number] = match value {
        None | Some(NONE) if number >= 2 && !node.kind.requires_end => node.position[number - 2],
        None => return Err(missing(Node::POSITION[number], node.kind.family)),
        Some(value) => to_integer_field(value)?,
    };
    Ok(())
}

/// Reads one field, and adds a blank node for each node in it.
struct Reader<'a> {
    classes: Classes,
    objects: List,
    owner: &'static str,
    tree: &'a mut Tree,
}

impl Reader<'_> {
    fn field(&mut self, slot: Slot, value: Option<Value>) -> Result<Field> {
        let (name, owner) = (slot.name, self.owner);
        match value {
            None if slot.is_list => Ok(Field::List(Vec::new())),
            Some(value) if slot.is_list => {
                let list = List::of(value).ok_or_else(|| {
                    Type::TypeError
                        .error(format!("{owner} field \"{name}\" must be a list, not a {}", type_name(value)))
                })?;
                list.to_vec().into_iter().map(|item| self.item(slot, item)).collect::<Result<_>>().map(Field::List)
            }
            None | Some(NONE) if slot.is_optional => Ok(Field::NONE),
            None => Err(missing(name, owner)),
            Some(NONE) if matches!(slot.family, "expr" | "pattern" | "identifier") => {
                Err(Type::ValueError.error(format!("field '{name}' is required for {owner}")))
            }
            Some(value) => self.item(slot, value),
        }
    }

    fn item(&mut self, slot: Slot, value: Value) -> Result<Field> {
        Ok(match slot.family {
            "expr" | "stmt" if value == NONE => Field::NONE,
            "constant" => Field::Constant(to_constant(value, 0)?),
            "int" => Field::Constant(Constant::Int(to_integer_field(value)?.into())),
            "identifier" | "string" => match Str::exactly(value) {
                Some(text) => Field::Constant(Constant::Str(text.to_codes())),
                None => return Err(Type::TypeError.error(format!("AST {} must be of type str", slot.family))),
            },
            family => {
                self.tree.nodes.push(blank(self.classes, value, family)?);
                self.objects.push(value)?;
                Field::Node(self.tree.nodes.len() - 1)
            }
        })
    }
}

pub(crate) fn to_constant(value: Value, depth: usize) -> Result<Constant> {
    let is = |class: Type| class_of(value) == class.class();
    let all =
        |items: Vec<Value>| items.into_iter().map(|item| to_constant(item, depth + 1)).collect::<Result<Vec<_>>>();
    Ok(match value {
        _ if depth > MAX_CONSTANT_DEPTH => {
            return Err(Type::RecursionError.error("maximum recursion depth exceeded during compilation"));
        }
        NONE => Constant::None,
        ELLIPSIS => Constant::Ellipsis,
        TRUE | FALSE => Constant::Bool(value == TRUE),
        _ if let Some(number) = as_big(value).filter(|_| is(Type::Int)) => {
            i64::try_from(&number).map_or(Constant::BigInt(number), Constant::Int)
        }
        _ if let Some(number) = as_float(value).filter(|_| is(Type::Float)) => Constant::Float(number),
        _ if let Some(number) = Complex::exactly(value) => Constant::Complex(number.real(), number.imaginary()),
        _ if let Some(text) = Str::exactly(value) => Constant::Str(text.to_codes()),
        _ if is(Type::Bytes) => Constant::Bytes(crate::copy_bytes(value)?),
        _ if let Some(tuple) = Tuple::exactly(value) => Constant::Tuple(all(tuple.items().to_vec())?),
        _ if let Some(set) = FrozenSet::exactly(value) => {
            Constant::FrozenSet(all(set.members().entries().map(|(member, _)| member).collect())?)
        }
        _ => return Err(Type::TypeError.error_about("got an invalid type in Constant: {}", value)),
    })
}
