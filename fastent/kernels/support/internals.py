"""All that leans on Numba's private classes. Where those have changed, kernels only start slower.

Numba's own cache misses an edit to a callee in another file. Ours is stamped with a hash of the
kernel's module and of every module of the package that it imports, directly or not.
"""

import contextlib
import functools
import gc
import hashlib
import re
import types
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(r"^from (fastent[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _read(module: str) -> tuple[str, set[str]]:
    """A module's source, and the names that it imports that may be modules of ours."""
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_text("utf-8") if path.is_file() else ""
    imported = set()
    for parent, names in _IMPORT.findall(source):
        imported.add(parent)
        if _ROOT.joinpath(*parent.split(".")).is_dir():
            imported.update(f"{parent}.{name}" for name in re.findall(r"\w+", names))
    return source, imported


@functools.cache
def _source_stamp(module: str) -> str:
    found, pending = set(), {module}
    while pending:
        found |= pending
        pending = set().union(*(_read(name)[1] for name in pending)) - found
    return hashlib.sha256("".join(_read(name)[0] for name in sorted(found)).encode()).hexdigest()


@functools.cache
def _warn_uncached() -> None:
    warnings.warn(
        "fastent cannot use the disk cache of this version of Numba, so each process compiles "
        "its kernels again",
        RuntimeWarning,
        stacklevel=2,
    )


@functools.cache
def _cache_class() -> type:
    from numba.core.caching import FunctionCache, IndexDataCacheFile

    class Files(IndexDataCacheFile):
        """Stores its key with each entry, and takes a damaged file for a missing one.

        Two processes that compile different signatures at once can pick the same file number.
        The loser then finds a foreign key and compiles again, instead of running the wrong code.
        """

        def _load_index(self) -> Any:
            load_index = super()._load_index
            with contextlib.suppress(Exception):  # unpickling can raise anything
                return load_index()
            return {}

        def save(self, key: Any, data: Any) -> None:
            super().save(key, (self._source_stamp, key, data))

        def load(self, key: Any) -> Any:
            entry = super().load(key)
            return entry[2] if entry and entry[:2] == (self._source_stamp, key) else None

    class Cache(FunctionCache):
        def __init__(self, function: Callable[..., Any]) -> None:
            super().__init__(function)
            del self._cache_file  # raises if Numba no longer looks there
            stamp = _source_stamp(function.__module__)
            self._cache_file = Files(self._cache_path, self._impl.filename_base, stamp)

        def load_overload(self, *arguments: Any) -> Any:
            with contextlib.suppress(Exception):
                return super().load_overload(*arguments)
            return None

        def save_overload(self, *arguments: Any) -> None:
            try:
                super().save_overload(*arguments)
            except OSError:
                pass  # a full disk only costs the next process a compile
            except Exception:
                _warn_uncached()

    return Cache


def cache_on_disk(dispatcher: Any, function: Callable[..., Any]) -> None:
    try:
        dispatcher._cache = _cache_class()(function)
    except RuntimeError:
        pass  # there is nowhere to write
    except Exception:
        _warn_uncached()


@functools.cache
def pipeline_options(from_python: bool) -> dict[str, Any]:
    """For `numba.jit`: the same code, with less waiting.

    Numba would optimise a function that only compiled code calls and make its machine code, only
    to do both again in each caller. It would also set up its passes for every declaration, and
    search its own many objects for cycles again and again.
    """
    try:
        from numba.core.codegen import JITCodeLibrary
        from numba.core.compiler import Compiler
    except ImportError:
        return {}

    class Library(JITCodeLibrary):
        def _optimize_functions(self, module: Any) -> None:
            module.data_layout = self._codegen._data_layout
            defined = [function for function in module.functions if not function.is_declaration]
            super()._optimize_functions(types.SimpleNamespace(functions=defined))

    class Unbuilt(Library):
        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

        @property
        def codegen(self) -> Any:
            """All that is asked of it is to link Python objects to the machine code."""
            return types.SimpleNamespace(set_env=lambda name, environment: None)

    class Pipeline(Compiler):
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            kind, codegen = Library if from_python else Unbuilt, self.state.targetctx.codegen()
            self.state.library = kind(codegen, function.__qualname__)
            self.state.library.enable_object_caching()
            # Numba's own `np.empty`, `max` and so on are such functions too.
            with _without_collecting(), _making(codegen, Unbuilt):
                return super().compile_extra(function)

    replaced = (
        "_optimize_functions",
        "_optimize_final_module",
        "_finalize_final_module",
        "codegen",
    )
    return {"pipeline_class": Pipeline} if all(hasattr(JITCodeLibrary, n) for n in replaced) else {}


@contextlib.contextmanager
def _making(codegen: Any, kind: type) -> Iterator[None]:
    """Let `codegen` make libraries of this `kind`. Numba's lock keeps other compiles waiting."""
    usual = getattr(codegen, "_library_class", None)
    codegen._library_class = kind
    try:
        yield
    finally:
        codegen._library_class = usual


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@functools.cache
def _with_stand_in(kind: type) -> type:
    return type(
        kind.__name__,
        (kind,),
        {"_numba_type_": property(lambda self: self.stand_in()._numba_type_)},
    )


def in_compiled_code(dispatcher: Any, stand_in: Callable[[], Any]) -> None:
    """Let compiled code that names `dispatcher` call what `stand_in` returns instead."""
    dispatcher.stand_in = functools.cache(stand_in)
    dispatcher.__class__ = _with_stand_in(dispatcher.__class__)


def ignore_literals(dispatcher: Any) -> None:
    """Numba would compile a copy of a function for each integer that a caller spells out."""
    with contextlib.suppress(ImportError, AttributeError):
        from numba.core.types import unliteral

        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda given, *rest, **named: template(
            [*map(unliteral, given)], *rest, **named
        )
