"""What is known of a feature: its computation, its parameters and the rules about its frames."""

import enum
import functools
import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias, TypedDict

import numpy as np

from fastent.core.parameters import MISSING_SAMPLES, Parameter, parameter_of
from fastent.core.signals import Channels, Signal


class Takes(enum.Enum):
    ONE = "one signal"
    PAIR = "a pair of signals"
    ALL = "all channels"


class Gives(enum.Enum):
    SCALAR = "one value"
    COLUMNS = "named values"
    CURVE = "a curve"
    GRID = "an array that is no column of a table"


#: A value for each frame, (frames,).
Scalar: TypeAlias = Annotated[np.ndarray, Gives.SCALAR]
#: (frames, columns), with the names that the rule `columns` gives.
Columns: TypeAlias = Annotated[np.ndarray, Gives.COLUMNS]
#: (frames, points), at the scales, radii or lags that the rule `columns` gives.
Curve: TypeAlias = Annotated[np.ndarray, Gives.CURVE]
#: (frames, *shape), as the rule `layout` says.
Grid: TypeAlias = Annotated[np.ndarray, Gives.GRID]

#: What a rule may ask for beside the feature's parameters. `channels` counts the signals, and
#: `base` is the specification of a wrapped feature.
FACTS = ("length", "is_complex", "channels", "base")
_RESERVED = ("x", "y", "axis", "n_jobs", "offsets", "missing", *FACTS)


class Layout(NamedTuple):
    """One frame's grid, and what the public function makes of the values."""

    shape: tuple[int, ...]
    dtype: type = np.float64
    finish: Callable[[np.ndarray], Any] = lambda values: values


class Rules(TypedDict, total=False):
    """The arguments of `feature`, which describes them."""

    real_only: bool | Callable[..., bool]
    min_length: int | Callable[..., int]
    max_length: int | Callable[..., int]
    fits: Callable[..., object] | None
    cost: float | Callable[..., float]
    columns: Sequence[object] | Callable[..., Sequence[object]] | None
    layout: Callable[..., Layout] | None
    constant: float | Callable[..., float] | None
    undefined: str | None
    exclusive: tuple[str, ...]
    symmetric: bool | Callable[..., bool]
    anchored: bool
    whole: bool
    wraps: Callable[..., "Feature"] | None
    # These are called as they are, and not with the parameters that they name.
    pool: Callable[..., np.ndarray] | None
    skip: Callable[..., Any] | bool | None
    learn: Callable[[np.ndarray], Mapping[str, Any]] | None
    convert: Callable[[Any, dict[str, Any]], Any] | None


_DEFAULT_RULES: Rules = {
    "real_only": False,
    "min_length": 1,
    "max_length": 2**30,
    "fits": None,
    "cost": lambda length: 1e-9 * length,
    "columns": None,
    "layout": None,
    "constant": None,
    "undefined": "nothing above rounding noise",
    "exclusive": (),
    "symmetric": False,
    "anchored": False,
    "whole": False,
    "skip": None,
    "wraps": None,
    "pool": None,
    "learn": None,
    "convert": None,
}
_CALLED_AS_THEY_ARE = ("pool", "skip", "learn", "convert")


class Feature:
    """A decorated function, read and checked. A mistake in the declaration is a TypeError.

    parameters, defaults
        By name.
    takes, gives
        From the annotations. A second signal that defaults to None `may_pair`.
    """

    def __init__(self, function: Callable[..., Any], rules: Rules) -> None:
        source = getattr(function, "py_func", function)  # as written, if Numba has compiled it
        self.function = function
        self.name: str = source.__name__
        self.module: str = source.__module__
        self.doc = inspect.cleandoc(source.__doc__ or "")
        self.summary = self.doc.partition("\n")[0]
        self.is_ours = self.module.startswith("fastent.features.")
        self.rules: Rules = _DEFAULT_RULES | rules
        if unknown := set(rules) - set(_DEFAULT_RULES):
            raise self._mistake(f"there is no rule {min(unknown)!r}")

        hints = typing.get_type_hints(source, include_extras=True)
        arguments = list(inspect.signature(source).parameters.values())
        if not arguments:
            raise self._mistake("its first argument must be the signal")
        first = hints.get(arguments.pop(0).name)
        second = arguments.pop(0) if arguments and arguments[0].name == "y" else None
        self.may_pair = second is not None and second.default is None
        self.takes = Takes.PAIR if second and not self.may_pair else Takes.ONE
        self.takes = Takes.ALL if first is Channels else self.takes
        self._takes_batches = first is Channels or Signal in (first, *typing.get_args(first))

        self.parameters: dict[str, Parameter] = {}
        self.defaults: dict[str, Any] = {}
        for argument in arguments:
            if not (argument.name == "base" and self.rules["wraps"]):
                self._add_parameter(argument, hints.get(argument.name))
        if self.rules["skip"]:
            self.parameters["missing"], self.defaults["missing"] = MISSING_SAMPLES, "nan"
        self.rates = [name for name, parameter in self.parameters.items() if parameter.is_rate]
        self.gives = self._read_result(hints.get("return"))
        self._asks = {
            name: self._read_rule(name, rule)
            for name, rule in self.rules.items()
            if callable(rule) and name not in _CALLED_AS_THEY_ARE
        }
        if not set(self.rules["exclusive"]) <= set(self.parameters):
            raise self._mistake("`exclusive` must name its parameters")

    def __repr__(self) -> str:
        return f"<feature {self.name}>"

    def _mistake(self, cause: str) -> TypeError:
        return TypeError(f"cannot declare the feature {self.name}: {cause}")

    def _add_parameter(self, argument: inspect.Parameter, annotation: Any) -> None:
        name, parameter = argument.name, parameter_of(annotation)
        if name in _RESERVED or name != name.lower():
            raise self._mistake(f"{name!r} must be in lower case, and not {', '.join(_RESERVED)}")
        if argument.default is argument.empty:
            raise self._mistake(f"its parameter {name!r} needs a default")
        if parameter is None:
            raise self._mistake(
                f"nothing would check its parameter {name!r}; annotate that as int, float, bool, "
                "str or Annotated[TYPE, Parameter(check, help)]"
            )
        self.parameters[name] = parameter
        self.defaults[name] = argument.default

    def _read_result(self, annotation: Any) -> Gives:
        implied = Gives.SCALAR if self.rules["columns"] is None else Gives.COLUMNS
        marks = getattr(annotation, "__metadata__", ())
        gives = next((mark for mark in marks if isinstance(mark, Gives)), implied)
        needed = {"columns": (Gives.COLUMNS, Gives.CURVE), "layout": (Gives.GRID,)}
        for rule, kinds in needed.items():
            if (gives in kinds) != (self.rules.get(rule) is not None):
                raise self._mistake(f"`{rule}` does not suit a function that gives {gives.value}")
        return gives

    def _read_rule(self, name: str, rule: Any) -> tuple[str, ...]:
        asked = inspect.signature(rule).parameters.values()
        known = (*self.parameters, *FACTS)
        for one in asked:
            if one.name not in known and one.default is one.empty:
                raise self._mistake(f"`{name}` asks for {one.name!r}, which is no parameter")
        return tuple(one.name for one in asked if one.name in known)

    def parameters_of_rule(self, name: str) -> list[str]:
        return [asked for asked in self._asks.get(name, ()) if asked not in FACTS]

    def apply_rule(self, name: str, known: Mapping[str, Any]) -> Any:
        """The value of a rule, given the parameters and `FACTS`."""
        rule: Any = self.rules.get(name)
        if name not in self._asks:
            return rule
        return rule(**{asked: known[asked] for asked in self._asks[name]})

    @functools.cached_property
    def compute(self) -> Callable[..., np.ndarray]:
        """The function of signals and parameters that gives the values of a chunk."""
        return self.function if self.is_ours else self._compute_foreign

    def _compute_foreign(self, *signals: Any, **parameters: Any) -> np.ndarray:
        """A user's function gets copies, and a frame at a time unless it asks for signals."""
        if self.takes is Takes.ALL:
            result = self.function(Channels(x.copy() for x in signals[0]), **parameters)
        elif self._takes_batches:
            result = self.function(*(x.copy() for x in signals), **parameters)
        else:
            frames = zip(*(x.samples.copy() for x in signals), strict=True)
            result = [self.function(*frame, **parameters) for frame in frames]
        values = np.asarray(result)
        if values.dtype.kind not in "fiub":
            raise ValueError(f"{self.name} must return real numbers; got {result!r:.80}")
        return values

    def __reduce__(self) -> tuple:
        from fastent.core.registry import reduce_feature

        return reduce_feature(self)
