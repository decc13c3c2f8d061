"""Write the reference pages from the code: `nox -s generate`."""

import inspect
import re
import textwrap
from pathlib import Path

import fastent
from fastent.core.declaration import Gives
from fastent.core.registry import feature_sets
from fastent.core.specs import Spec
from fastent.learn.selection.tuning import Tuning
from fastent.learn.training.evaluation import Evaluation

DOCS = Path(__file__).parent
FEATURES_HEAD = """# Feature reference

This page is made from the code. [Features](features.md) has the rules that all features share.
In a table, a feature with several values has a column `NAME_VALUE` for each.
"""
API_HEAD = """# Python reference

This page is made from the code. It has every public name that is not in the
[feature reference](reference.md).
"""
COMMANDS_HEAD = """# Command reference

This page is made from the code, and `fastent COMMAND --help` prints the same.
"""
FAMILIES = {
    "templates": "Entropies of templates",
    "symbolic": "Entropies of symbols and patterns",
    "multiscale": "Multiscale entropy",
    "multichannel": "Features of several channels",
    "fractal": "Fractal dimensions and scaling",
    "dynamics": "Dynamics",
    "statistics": "Level, shape and heart rate",
    "spectral": "Spectra",
    "time_frequency": "Time-frequency planes",
    "modulation": "Modulation",
}
# A length at which to show the columns that depend on it.
LENGTH = 2048


def prose(text):
    """Outside code spans, Markdown would read a formula's asterisks and brackets as its own."""
    escape = re.compile(r"(`[^`]*`)|([*<\[])")
    return escape.sub(lambda match: match[1] or f"\\{match[2]}", text.replace("``", "`"))


def entries(text):
    """A section of names, each with an indented description, as a list."""
    items = []
    for head, body in re.findall(r"^(\S.*)\n?((?:[ ].*\n?)*)", text, re.MULTILINE):
        name, _, kind = head.partition(" : ")
        title = f"`{name}`" + (f" ({prose(kind)})" if kind else "")
        items.append(f"- {title}{': ' if body else ''}{prose(' '.join(body.split()))}")
    return "\n".join(items)


def examples(text):
    parts = text.split("\n\n")
    return "\n\n".join(f"```pycon\n{p}\n```" if p.startswith(">>>") else prose(p) for p in parts)


def manual(documented):
    """A NumPy-style docstring as Markdown."""
    description, *rest = re.split(r"\n\n([A-Z][\w ]+)\n-{3,}\n", inspect.getdoc(documented) or "")
    blocks = [
        entries(part) if re.match(r"\S.*\n    ", part) else prose(part)
        for part in description.split("\n\n")
    ]
    for title, text in zip(rest[::2], rest[1::2], strict=True):
        convert = {"Examples": examples, "Notes": prose, "References": prose}.get(title, entries)
        blocks += [f"**{title}**", convert(text.strip())]
    return blocks


def call(name, function):
    """Its signature, without the types, which the parameters' entries give."""
    signature = inspect.signature(getattr(function, "py_func", function))
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    bare = [one for one in bare if one.name != "self"]
    text = f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"
    lines = textwrap.wrap(re.sub(r"<[^>]*>", "...", text), 96, subsequent_indent="    ")
    return "\n".join(["```py", *lines, "```"])


def feature_section(name):
    function = getattr(fastent, name)
    blocks = [f"### {name}", call(name, function), *manual(function)]
    if hasattr(function, "feature"):
        spec = Spec(function.feature).at_rate(256.0)
        shortest = spec.rule("min_length", LENGTH, False, 2)
        longest = spec.rule("max_length", LENGTH, False, 2)
        facts = f"At the defaults, a frame has from {shortest:,} to {longest:,} samples."
        if function.feature.gives is not Gives.GRID and callable(function.feature.rules["columns"]):
            columns = ", ".join(f"`{column}`" for column in spec.rule("columns", LENGTH, False, 2))
            facts += f" The values of a frame of {LENGTH:,} samples are {columns}."
        blocks.append(facts)
    return "\n\n".join(blocks) + "\n"


def family_of(name):
    module = getattr(getattr(fastent, name), "__module__", None) or ""
    is_ours = module.startswith("fastent.features.") and inspect.isfunction(getattr(fastent, name))
    return module.split(".")[2] if is_ours else None


def features_page():
    families = {family: [] for family in FAMILIES}
    for name in fastent.__all__:
        if family := family_of(name):
            families.setdefault(family, []).append(name)
    parts = [FEATURES_HEAD]
    for family, names in families.items():
        title = FAMILIES.get(family, family.replace("_", " ").capitalize())
        parts += [f"## {title}\n", *map(feature_section, names)] if names else []
    parts.append("## Sets\n")
    for name, members in feature_sets().items():
        parts.append(f"### The set {name}\n\n{', '.join(f'`{member}`' for member in members)}\n")
    return "\n".join(parts)


def name_section(name, value):
    blocks = [f"### {name}"]
    if not callable(value) or hasattr(value, "__metadata__"):
        note = ALIASES.get(name) or f"`{value!r}`"
        return "\n\n".join([*blocks, note]) + "\n"
    if not (
        inspect.isclass(value) and (issubclass(value, BaseException) or name in (*GIVEN, *RESULTS))
    ):
        blocks.append(call(name, value))
    blocks += manual(getattr(value, "py_func", value))
    for member, method in vars(value).items() if inspect.isclass(value) else ():
        if member.startswith("_") or member in INTERNAL or name in GIVEN:
            continue
        if isinstance(method, property) and method.__doc__:
            blocks += [f"#### {name}.{member}", *manual(method)]
        elif inspect.isfunction(method) and method.__doc__ and "fastent." in method.__module__:
            blocks += [f"#### {name}.{member}", call(member, method), *manual(method)]
    return "\n\n".join(filter(None, blocks)) + "\n"


# What a declared feature is given, and never builds.
GIVEN = ("Signal", "Channels")
# What calls return.
RESULTS = {"Evaluation": Evaluation, "Tuning": Tuning}
# Methods that only other layers of the package call.
INTERNAL = ("use_layout", "use_table", "check_banks")
ALIASES = {
    "__version__": "The version, as text.",
    "Scalar": "The return annotation of a `feature` with one value for each frame.",
    "Columns": "The return annotation of a `feature` with named values for each frame.",
    "Curve": "The return annotation of a `feature` with a curve for each frame.",
}


def api_page():
    from fastent.plots.recording import plot_recording

    names = {name: getattr(fastent, name) for name in fastent.__all__ if not family_of(name)}
    modules = {name: value for name, value in names.items() if inspect.ismodule(value)}
    parts = [API_HEAD, "## fastent\n"]
    parts += [name_section(name, value) for name, value in names.items() if name not in modules]
    for title, module in modules.items():
        parts.append("\n\n".join([f"## fastent.{title}", *manual(module)]) + "\n")
        parts += [name_section(f"{title}.{name}", getattr(module, name)) for name in module.__all__]
    parts += ["## Results\n", *(name_section(*item) for item in RESULTS.items())]
    parts += ["## fastent.plots\n", name_section("plots.recording.plot_recording", plot_recording)]
    return "\n".join(parts)


def option_row(option):
    is_flag = option.opts[0].startswith("-")
    value = "" if getattr(option, "is_flag", False) else option.metavar or option.name.upper()
    spelling = f"{', '.join([*option.opts, *option.secondary_opts])} {value}" if is_flag else value
    default = option.default[0] if isinstance(option.default, list) else option.default
    shown = (
        f" Default: `{default}`." if default is not None and not isinstance(default, bool) else ""
    )
    return f"| `{spelling.strip()}` | {prose(option.help or '')}{shown} |"


def commands_page():
    import typer

    from fastent.cli import _build

    parts = [COMMANDS_HEAD]
    for name, command in typer.main.get_command(_build()).commands.items():
        rows = [
            "| Argument or option | Meaning |",
            "| --- | --- |",
            *map(option_row, command.params),
        ]
        blocks = [f"## fastent {name}", prose(inspect.cleandoc(command.help)), "\n".join(rows)]
        parts.append("\n\n".join(blocks) + "\n")
    return "\n".join(parts)


def pages():
    made = {"reference.md": features_page, "api.md": api_page, "commands.md": commands_page}
    return {DOCS / name: make() for name, make in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
