"""Write commands.md and api.md from the code; a test checks that they are current."""

import importlib
import inspect
import re
import typing
from collections.abc import Iterator
from pathlib import Path

import typer

from figureground.cli import app

PACKAGES = [
    "",
    ".media",
    ".matting",
    ".background",
    ".vision",
    ".cutout",
    ".gait",
    ".actions",
    ".metrics",
]
ESCAPED_BAR = "\\|"


def commands() -> Iterator[str]:
    yield "# Command reference\n"
    yield "Every command's options. The [other pages](../README.md#documentation) say more.\n"
    yield from _sections(typer.main.get_command(app), [])


def _sections(command, path: list[str]) -> Iterator[str]:
    if hasattr(command, "commands"):
        for name, child in command.commands.items():
            yield from _sections(child, [*path, name])
        return
    yield f"## {' '.join(path)}\n\n{command.help}\n\n| Option | Default | Meaning |\n|---|---|---|"
    for one in command.params:
        if getattr(one, "hidden", False):
            continue
        names = [name for name in (*one.opts, *one.secondary_opts) if name.startswith("-")]
        value = one.metavar or "|".join(_choices(command.callback, one.name))
        meaning, _, default = (one.help or "").removesuffix("]").partition("  [default: ")
        if one.required or one.default not in (None, False) or type(one.default) in (int, float):
            default = "required" if one.required else one.default
        cells = f"`{' '.join([', '.join(names), value]).strip()}`", str(default), meaning
        yield f"| {' | '.join(cell.replace('|', ESCAPED_BAR) for cell in cells)} |"
    yield ""


def _choices(function, parameter: str) -> tuple[str, ...]:
    kind = typing.get_type_hints(function)[parameter]
    return typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()


def api() -> Iterator[str]:
    yield "# API reference\n"
    yield "Each package's public names. `help(name)` has parameters, shapes, units, errors, the"
    yield "paper and an example; its `walk.mp4` and `plate.jpg` are those in `examples/`.\n"
    for package in PACKAGES:
        module = importlib.import_module(f"figureground{package}")
        yield f"## {module.__name__}\n\n{_summary(module)}\n\n| Name | What it is |\n|---|---|"
        for name in module.__all__:
            yield from _rows(name, getattr(module, name))
        yield ""


def _rows(name: str, thing: object) -> Iterator[str]:
    if not callable(thing):
        yield f"| `{name}` | The constant {thing!r}. |"
        return
    is_plain = inspect.isclass(thing) and (
        issubclass(thing, Exception) or inspect.isabstract(thing)
    )
    yield f"| `{name}{'' if is_plain else _parameters(thing)}` | {_summary(thing)} |"
    ours = [
        one for one in getattr(thing, "__mro__", []) if one.__module__.startswith("figureground")
    ]
    for member, value in {k: v for one in ours[::-1] for k, v in vars(one).items()}.items():
        is_method = inspect.isfunction(value) or isinstance(value, classmethod)
        is_own = not member.startswith(("_", "set_")) and (
            is_method or "property" in str(type(value))
        )
        if is_own and value.__doc__:
            call = _parameters(getattr(thing, member)) if is_method else ""
            yield f"| `{name}.{member}{call}` | {_summary(value)} |"


def _parameters(function) -> str:
    bare = [
        one.replace(
            annotation=one.empty,
            default=... if callable(one.default) and one.default is not one.empty else one.default,
        )
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def _summary(thing: object) -> str:
    return re.sub(r"\s+", " ", thing.__doc__.split("\n\n")[0]).strip().replace("|", ESCAPED_BAR)


PAGES = {"commands.md": commands, "api.md": api}

if __name__ == "__main__":
    for page, lines in PAGES.items():
        Path(__file__).with_name(page).write_text("\n".join(lines()), "utf-8")
