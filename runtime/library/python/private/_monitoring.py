"""`sys.monitoring`, on the one hook that the interpreter reports every event to."""

import sys

import _sidewinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

EVENT_NAMES = (
    "PY_START PY_RESUME PY_RETURN PY_YIELD CALL LINE INSTRUCTION JUMP BRANCH_LEFT BRANCH_RIGHT STOP_ITERATION "
    "RAISE EXCEPTION_HANDLED PY_UNWIND PY_THROW RERAISE C_RETURN C_RAISE BRANCH"
).split()
events = _sidewinder.SimpleNamespace(**{name: 1 << bit for bit, name in enumerate(EVENT_NAMES)}, NO_EVENTS=0)
# In the order of the interpreter's `Event`. It tells only a profiler of calls to builtins.
REPORTED = [getattr(events, name, 0) for name in "PY_START PY_RESUME PY_RETURN PY_YIELD - LINE INSTRUCTION".split()]
REPORTED += [events.RAISE, events.PY_UNWIND, 0, 0]
LOCAL_EVENTS = events.RAISE - 1 | events.BRANCH
# Debuggers ask for these beside the others, and do without them. Any other that is never reported is refused.
TOLERATED = events.JUMP | events.STOP_ITERATION | events.PY_THROW
DEBUGGER_ID, COVERAGE_ID, PROFILER_ID, OPTIMIZER_ID = 0, 1, 2, 5
DISABLE, MISSING = object(), object()


class Tool:
    def __init__(self, name: str | None = None) -> None:
        self.name, self.events = name, 0
        self.callbacks: dict[int, Any] = {}
        # Both are keyed by the id of the code, which they keep alive.
        self.local_events: dict[int, tuple[CodeType, int]] = {}
        self.disabled: dict[tuple[int, int, int], CodeType] = {}


tools = [Tool() for _ in range(6)]


def dispatch(number: int, frame: FrameType, argument: object) -> None:
    event, code = REPORTED[number], frame.f_code
    for tool in tools:
        wanted = tool.events | tool.local_events.get(id(code), (code, 0))[1]
        if wanted & event and event in tool.callbacks and (id(code), event, frame.f_lasti) not in tool.disabled:
            place = frame.f_lineno if event == events.LINE else frame.f_lasti
            has_argument = event & (events.PY_RETURN | events.PY_YIELD | events.RAISE | events.PY_UNWIND)
            if tool.callbacks[event](code, place, *[argument] * bool(has_argument)) is not DISABLE:
                continue
            if not event & LOCAL_EVENTS:
                del tool.callbacks[event]
                raise ValueError(f"Cannot disable {EVENT_NAMES[event.bit_length() - 1]} events. Callback removed.")
            tool.disabled[id(code), event, frame.f_lasti] = code


def take_effect() -> None:
    wanted = 0
    for tool in tools:
        wanted |= tool.events
        for _, local in tool.local_events.values():
            wanted |= local
    _sidewinder.set_monitor(dispatch if wanted else None, bool(wanted & events.INSTRUCTION))


def tool_for(tool_id: int, must_be_in_use: bool = False) -> Tool:
    if not 0 <= tool_id < len(tools):
        raise ValueError(f"invalid tool {tool_id} (must be between 0 and 5)")
    if must_be_in_use and tools[tool_id].name is None:
        raise ValueError(f"tool {tool_id} is not in use")
    return tools[tool_id]


def checked(event_set: int, allowed: int) -> int:
    if event_set & ~allowed:
        raise ValueError(f"invalid {'local ' * (allowed == LOCAL_EVENTS)}event set {event_set:#x}")
    if absent := event_set & ~sum(REPORTED) & ~TOLERATED:
        raise NotImplementedError(f"Sidewinder does not support monitoring {EVENT_NAMES[absent.bit_length() - 1]}")
    return event_set


def use_tool_id(tool_id: int, name: str, /) -> None:
    if not isinstance(name, str):
        raise ValueError("tool name must be a str")
    if tool_for(tool_id).name is not None:
        raise ValueError(f"tool {tool_id} is already in use")
    tools[tool_id].name = name


def clear_tool_id(tool_id: int, /) -> None:
    tools[tool_id] = Tool(tool_for(tool_id).name)
    take_effect()


def free_tool_id(tool_id: int, /) -> None:
    tool_for(tool_id).name = None
    clear_tool_id(tool_id)


def get_tool(tool_id: int, /) -> str | None:
    return tool_for(tool_id).name


def register_callback(tool_id: int, event: int, function: Any, /) -> Any:
    if event.bit_count() != 1:
        raise ValueError("The callback can only be set for one event at a time")
    former = tool_for(tool_id).callbacks.pop(event, None)
    if function is not None:
        tools[tool_id].callbacks[event] = function
    return former


def get_events(tool_id: int, /) -> int:
    return tool_for(tool_id).events


def set_events(tool_id: int, event_set: int, /) -> None:
    tool_for(tool_id, must_be_in_use=True).events = checked(event_set, (1 << len(EVENT_NAMES)) - 1)
    take_effect()


def get_local_events(tool_id: int, code: CodeType, /) -> int:
    return tool_for(tool_id).local_events.get(id(code), (code, 0))[1]


def set_local_events(tool_id: int, code: CodeType, event_set: int, /) -> None:
    tool_for(tool_id, must_be_in_use=True).local_events[id(code)] = code, checked(event_set, LOCAL_EVENTS)
    take_effect()


def restart_events() -> None:
    for tool in tools:
        tool.disabled.clear()


def make_module() -> Any:
    module = type(sys)("sys.monitoring")
    names = (
        "events DEBUGGER_ID COVERAGE_ID PROFILER_ID OPTIMIZER_ID DISABLE MISSING "
        "use_tool_id clear_tool_id free_tool_id "
        "get_tool register_callback get_events set_events get_local_events set_local_events restart_events"
    )
    vars(module).update({name: globals()[name] for name in names.split()})
    return module
