"""From what users name, such as ``"radar7,sample_entropy:m=3:r=0.15"``, to specifications."""

import ast
import functools
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from fastent.core.aliases import our_name
from fastent.core.checks import refuse
from fastent.core.declaration import Feature, Gives, Takes
from fastent.core.errors import UnknownNameError
from fastent.core.registry import FEATURES, feature_sets
from fastent.core.specs import Spec

#: Sets, names and names with parameters; or the features' functions; or a list of any of them.
Features: TypeAlias = str | Spec | Callable[..., Any] | Iterable[str | Spec | Callable[..., Any]]

MAX_SPEC_LENGTH = 10_000
# One feature or set: up to a comma that is not inside brackets.
_ITEM = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^,])+")
_ALIAS = re.compile(r"[^\W\d]\w{0,63}")
_WORDS = {"true": True, "false": False, "none": None}


def parse_features(features: Features) -> list[Spec]:
    """The specifications that `features` stand for, each once, in order."""
    many = isinstance(features, Iterable) and not isinstance(features, str)
    specs: list[Spec] = []
    for item in features if many else [features]:  # type: ignore[union-attr]
        if isinstance(item, str):
            specs += _parse_text(item, FEATURES.revision)
        else:
            specs.append(item if isinstance(item, Spec) else Spec(find_feature(item)))
    if not specs:
        raise ValueError("no feature was named; try 'radar7' or 'sample_entropy'")
    return list(dict.fromkeys(specs))


def find_feature(name: object) -> Feature:
    """The feature with this name, or with this public function."""
    if isinstance(name, str):
        if name.lower() not in FEATURES:
            if ours := our_name(name):
                raise ValueError(f"unknown feature {name!r}; fastent calls it {ours!r}")
            raise UnknownNameError("feature", name, [*FEATURES, *feature_sets()])
        return FEATURES[name.lower()]
    feature = getattr(name, "feature", None)
    if not isinstance(feature, Feature) or feature.gives is Gives.GRID:
        raise ValueError(
            f"name features by strings such as 'radar7', or by functions that `feature` has "
            f"declared; got {name!r:.80}"
        )
    return feature


def takes_channels(specs: Iterable[Spec]) -> bool:
    """Whether any of them needs several channels at once."""
    return any(spec.takes is not Takes.ONE for spec in specs)


def learn_parameters(features: Features, frames: np.ndarray) -> list[Spec]:
    """With the parameters that they learn from training frames, (frames, length).

    A feature whose specification sets any parameter, even to ``none``, is left as it is.
    """
    learned = functools.cache(lambda learn: learn(frames))

    def taught(spec: Spec) -> Spec:
        if spec.given or not (learn := spec.feature.rules["learn"]):
            return spec
        found = learned(learn).items()
        return spec.with_parameters(**{k: v for k, v in found if k in spec.feature.parameters})

    return [taught(spec) for spec in parse_features(features)]


@functools.lru_cache(maxsize=256)
def _parse_text(text: str, revision: int) -> tuple[Spec, ...]:
    if len(text) > MAX_SPEC_LENGTH:
        raise ValueError(
            f"a feature specification may have {MAX_SPEC_LENGTH:,} characters; got {len(text):,}"
        )
    return tuple(spec for item in _ITEM.findall(text) if item.strip() for spec in _expand(item))


def _expand(item: str) -> list[Spec]:
    name, *settings = (part.strip() for part in item.split(":"))
    if members := feature_sets().get(name.lower()):
        if [setting.replace(" ", "").lower() for setting in settings] == ["missing=skip"]:
            return [spec.skipping() for spec in parse_features(members)]
        if settings:
            raise ValueError(
                f"{name} is a set, and takes only missing=skip; name a feature to set others"
            )
        return parse_features(members)
    feature = find_feature(name)
    given: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or key.lower() in given:
            raise ValueError(f"give each parameter once, as NAME=VALUE; got {item.strip()!r:.100}")
        given[key.lower()] = text if key.lower() == "as" else _value(text)
    alias = given.pop("as", None)
    if alias is not None and not _ALIAS.fullmatch(alias):
        raise refuse("`as`", "a name of up to 64 letters, digits and underscores", alias)
    spec = Spec(feature, given, alias or "")
    for key, value in spec.parameters.items():
        if isinstance(value, np.ndarray):
            raise ValueError(f"{key} of {feature.name} must be one number here; got {given[key]}")
    return [spec]


def _value(text: str) -> Any:
    """A number, a word, or numbers in brackets."""
    if re.fullmatch(r"[-+\d\s.,eE()\[\]]+", text):
        try:
            return ast.literal_eval(text)
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            return text
    return _WORDS.get(text.lower(), text.strip("'\""))
