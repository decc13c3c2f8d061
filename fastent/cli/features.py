"""`fastent features`."""

import inspect
import textwrap
from typing import Annotated

import typer


def features(
    name: Annotated[
        str | None, typer.Argument(help="A feature or set to describe in full.")
    ] = None,
) -> None:
    """List the features and feature sets, or describe one."""
    import fastent
    from fastent.core.declaration import Takes
    from fastent.core.errors import UnknownNameError
    from fastent.core.registry import FEATURES
    from fastent.features.sets import FEATURE_SETS

    if name is None:
        print("Features, with their default parameters. Set one as in sample_entropy:m=3:r=0.15,")
        print("and add :as=NAME to give the column a name of your own.\n")
        for feature in FEATURES.values():
            defaults = ", ".join(f"{key}={value}" for key, value in feature.defaults.items())
            limit = "" if feature.takes is Takes.ONE else f" It takes {feature.takes.value}."
            print(f"{feature.name}  {defaults}".rstrip(), f"\n    {feature.summary}{limit}", sep="")
        print("\nSets\n")
        for title, members in FEATURE_SETS.items():
            print(title, textwrap.indent(textwrap.fill(", ".join(members), 92), "    "), sep="\n")
    elif name.lower() in FEATURE_SETS:
        print(*FEATURE_SETS[name.lower()], sep="\n")
    elif name.lower() in FEATURES:
        print(inspect.getdoc(getattr(fastent, name.lower())))
    else:
        raise UnknownNameError("feature", name, [*FEATURES, *FEATURE_SETS])
