"""What `opcode` and `dis` ask about CPython's instructions. Our own bytecode is another, which they never see."""

from _opcode_metadata import HAVE_ARGUMENT, opmap  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ENABLE_SPECIALIZATION = ENABLE_SPECIALIZATION_FT = False
NAMES: dict[int, str] = {number: name for name, number in opmap.items()}


def named(*parts: str) -> Callable[[int], bool]:
    return lambda opcode: has_arg(opcode) and any(part in NAMES[opcode] for part in parts)


def is_valid(opcode: int) -> bool:
    return opcode in NAMES


def has_arg(opcode: int) -> bool:
    return opcode in NAMES and opcode > HAVE_ARGUMENT


def has_const(opcode: int) -> bool:
    return NAMES.get(opcode) == "LOAD_CONST"


has_name = named("_NAME", "_ATTR", "_GLOBAL", "IMPORT_FROM")
has_jump = named("JUMP", "FOR_ITER", "SEND", "END_ASYNC_FOR")
has_free = named("_DEREF", "MAKE_CELL")
has_local = named("_FAST", "LOAD_CLOSURE")
has_exc = named("SETUP_")


def stack_effect(opcode: int, oparg: int | None = None, /, *, jump: bool | None = None) -> int:
    raise NotImplementedError("Sidewinder does not support stack effects, since its bytecode has registers")


def get_executor(code: object, offset: int) -> None:
    raise RuntimeError("Executors not available in this build")


def no_operands() -> list[str]:
    """`co_code` has no instruction whose operand would be looked up in such a list."""
    return []


get_intrinsic1_descs = get_intrinsic2_descs = get_special_method_names = get_nb_ops = no_operands
