"""Keeps the import paths and names of earlier releases working, from `table.py`.

Nothing in the project uses an old name, so a reader can skip this folder.
"""

import functools
import inspect
import operator
import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from memory._released.table import ATTRIBUTES, CODE, KEYWORDS, MODULES, NAMES


def code_place(reference: str) -> str:
    """Where a lesson's old "file.py:function" is now."""
    file, _, name = reference.partition(":")
    old = file.removesuffix(".py").replace("/", ".")
    if old not in MODULES and old not in NAMES and old not in CODE:
        return reference
    place = (CODE.get(old, {}) | NAMES.get(old, {})).get(name) or name
    module, _, name = place.rpartition(":")
    return f"{(module or MODULES.get(old, old)).replace('.', '/')}.py:{name}"


def _resolve(old_module: str, name: str) -> Any:
    places = NAMES.get(old_module, {})
    if name not in places:
        raise AttributeError(f"module 'memory.{old_module}' has no attribute {name!r}")
    module, _, new_name = places[name].rpartition(":")
    module = module or MODULES.get(old_module, old_module)
    return pkgutil.resolve_name(f"memory.{module}:{new_name}")


def _taking_old_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    parameters = inspect.signature(function).parameters
    renamed = {old: new for old, new in KEYWORDS.items() if new in parameters}
    if not renamed or hasattr(function, "takes_old_keywords"):
        return function

    @functools.wraps(function)
    def translated(*args: Any, **keywords: Any) -> Any:
        for old in renamed.keys() & keywords.keys():
            keywords[renamed[old]] = keywords.pop(old)
        return function(*args, **keywords)

    translated.takes_old_keywords = True  # type: ignore[attr-defined]
    return translated


def _take_old_keywords(owner: Any, module: str) -> None:
    for name, value in list(vars(owner).items()):
        if getattr(value, "__module__", "") != module:
            continue
        if inspect.isfunction(value):
            setattr(owner, name, _taking_old_keywords(value))
        elif inspect.isclass(value) and inspect.ismodule(owner):
            _take_old_keywords(value, module)


def _forwarded(path: str) -> property:
    def assign(instance: Any, value: Any) -> None:
        *owners, name = path.split(".")
        setattr(functools.reduce(getattr, owners, instance), name, value)

    return property(operator.attrgetter(path), assign)


class _Moved:
    """An old path gives the very module that is at the new one."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        old = placeholder.__name__.removeprefix("memory.")
        if not MODULES[old]:  # A folder whose modules went different ways.
            placeholder.__path__ = []
            return
        module = import_module(f"memory.{MODULES[old]}")
        _take_old_keywords(module, module.__name__)
        for name in NAMES.get(old, {}):
            vars(module).setdefault(name, _resolve(old, name))
        sys.modules[placeholder.__name__] = module


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        name = module.__name__.removeprefix("memory.")
        if name in NAMES:
            vars(module).setdefault("__getattr__", functools.partial(_resolve, name))
        for class_name, attributes in ATTRIBUTES.get(name, {}).items():
            kind = getattr(module, class_name)
            for old, new in attributes.items():
                setattr(kind, old, _forwarded(new))
            if attributes.keys() & KEYWORDS.keys():
                kind.__init__ = _taking_old_keywords(kind.__init__)


class _Finder:
    def find_spec(
        self, fullname: str, path: Any, target: Any = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package != "memory":
            return None
        if name in MODULES:
            return ModuleSpec(fullname, _Moved())  # type: ignore[arg-type]
        if name not in NAMES and name not in ATTRIBUTES:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if spec and spec.origin:
            spec.loader = _WithOldNames(fullname, spec.origin)
        return spec


sys.meta_path.insert(0, _Finder())
