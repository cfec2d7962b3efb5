"""Makes changes to other packages, and remembers how to take them back."""

import functools
import inspect
import types
from collections.abc import Callable, MutableMapping
from typing import Any

_ABSENT = object()


@functools.cache
def _forwarding_code(free_variables: int) -> types.CodeType:
    """Code that passes its arguments to the constant 'target', with room for a closure."""
    names = ", ".join(f"_{index}" for index in range(free_variables))
    source = (
        f"def outer({names}):\n"
        "    def forward(*args, **kwargs):\n"
        f"        if False: ({names})\n"
        "        target = 'target'\n"
        "        return target(*args, **kwargs)\n"
        "    return forward\n"
    )
    namespace: dict[str, Any] = {}
    exec(compile(source, "<torchada>", "exec"), namespace)
    return namespace["outer"](*range(free_variables)).__code__


class Changes:
    """One patch's changes."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []

    def on_undo(self, step: Callable[[], object]) -> None:
        self._undo.append(step)

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Sets an attribute. Undoing leaves it alone if someone else has set it since."""
        previous = vars(owner).get(name, _ABSENT)
        setattr(owner, name, value)

        def restore() -> None:
            if vars(owner).get(name, _ABSENT) is not value:
                return
            if previous is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, previous)

        self.on_undo(restore)

    def add(self, owner: Any, name: str, value: Any) -> None:
        """Sets an attribute that is missing."""
        if not hasattr(owner, name):
            self.set(owner, name, value)

    def set_item(self, mapping: MutableMapping[Any, Any], key: Any, value: Any) -> None:
        if key in mapping:
            self.on_undo(functools.partial(mapping.__setitem__, key, mapping[key]))
        else:
            self.on_undo(functools.partial(mapping.pop, key, None))
        mapping[key] = value

    def set_code(self, function: Any, code: types.CodeType) -> None:
        self.on_undo(functools.partial(setattr, function, "__code__", function.__code__))
        function.__code__ = code

    def forward(self, function: types.FunctionType, target: Callable[..., Any]) -> None:
        """Makes a function call `target`, for everyone who holds it already."""
        code = _forwarding_code(len(function.__code__.co_freevars))
        constants = tuple(target if value == "target" else value for value in code.co_consts)
        self.set_code(function, code.replace(co_consts=constants, co_name=function.__name__))

    def intercept(self, function: Any, around: Callable[..., Any]) -> None:
        """Like wrap(), but for everyone who holds the function already."""
        original = types.FunctionType(
            function.__code__,
            function.__globals__,
            function.__name__,
            function.__defaults__,
            function.__closure__,
        )
        original.__kwdefaults__ = function.__kwdefaults__
        self.set(function, "__wrapped__", original)
        self.forward(function, functools.partial(around, original))

    def rebind(self, owner: Any, name: str, value: Any) -> None:
        """Sets an attribute, and points names that were imported from it earlier at `value` too."""
        previous = vars(owner).get(name)
        if previous is value:
            return
        self.set(owner, name, value)
        if getattr(previous, "__module__", "").startswith(("torch.cuda", "torch.accelerator")):
            # A class with no __new__ of its own reaches MUSA through the functions that it calls.
            if isinstance(getattr(previous, "__dict__", {}).get("__new__"), staticmethod):
                self.set(previous, "__new__", staticmethod(lambda _, *a, **k: value(*a, **k)))
            elif isinstance(previous, types.FunctionType):
                self.forward(previous, value)

    def wrap(self, owner: Any, name: str, around: Callable[..., Any]) -> None:
        """Replaces a function or method by one that calls `around(original, *args, **kwargs)`."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return around(original, *args, **kwargs)

        self.set(owner, name, wrapper)

    def translate(self, owner: Any, name: str, parameter: str, how: Callable[[Any], Any]) -> None:
        """Passes one argument of a function or method through `how`, its default included."""
        parameters = inspect.signature(getattr(owner, name)).parameters
        declared = parameters[parameter]
        by_keyword_only = declared.kind is declared.KEYWORD_ONLY
        at = None if by_keyword_only else list(parameters).index(parameter)

        def around(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            if at is not None and at < len(args):
                args = (*args[:at], how(args[at]), *args[at + 1 :])
            elif parameter in kwargs or declared.default is not declared.empty:
                kwargs[parameter] = how(kwargs.get(parameter, declared.default))
            return original(*args, **kwargs)

        self.wrap(owner, name, around)
