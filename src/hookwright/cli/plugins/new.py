"""`plugins new`: a working plugin with its tests, from the templates beside this file."""

import keyword
import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template

import click

from hookwright import __version__
from hookwright.cli.common import emit
from hookwright.host.errors import InputError

KINDS = (
    "critic",
    "validator",
    "detector",
    "tool-adapter",
    "policy-template",
    "tagger",
    "model",
    "evaluator",
    "agent-adapter",
    "reporter",
    "storage",
    "middleware",
    "tool",
)
_TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[A-Za-z]([A-Za-z0-9_-]{0,62}[A-Za-z0-9])?")


class _Kind(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return re.sub("[ _]", "-", str(choice).lower())


@click.command()
@click.argument("path", metavar="NAME", type=click.Path(path_type=Path))
@click.option("--kind", type=_Kind(KINDS), required=True, metavar="KIND", help=", ".join(KINDS))
@click.option("--file", "as_file", is_flag=True, help="Write one drop-in file, and no package.")
def new(path: Path, kind: str, as_file: bool) -> None:
    """Write a small working plugin: the package NAME, with tests.

    NAME may begin with a folder. Nothing is ever overwritten.
    """
    name = path.name.removesuffix(".py") if as_file else path.name
    module = _module_for(name, is_installed=not as_file)
    values = {"name": name, "module": module, "kind": kind, "version": __version__}

    def render(template: str) -> str:
        return Template((_TEMPLATES / f"{template}.tmpl").read_text("utf-8")).substitute(values)

    source = render(f"plugins/{kind}.py")
    if as_file:
        path = path.with_name(f"{module}.py")
        _write(path, {path: source})
        emit(f"Wrote {path}. Check it with\n\n  hookwright plugins check {_quoted(path)}\n")
        emit(
            f'and load it with `plugin_files = ["{path.as_posix()}"]` under [plugins] in a config.'
        )
        return
    files = {
        path / "pyproject.toml": render("project/pyproject.toml"),
        path / "README.md": render("project/README.md"),
        path / "src" / module / "__init__.py": source,
        path / "tests" / f"test_{module}.py": render(f"tests/{kind}.py"),
    }
    _write(path, files)
    emit("\n".join(["Wrote", *(f"  {file}" for file in files), "Next"]))
    emit(f"  pytest {_quoted(path)}\n  hookwright plugins check {_quoted(path)}")
    emit(f"  pip install -e {'' if path.is_absolute() else './'}{_quoted(path)}")


def _module_for(name: str, *, is_installed: bool) -> str:
    module = name.replace("-", "_").lower()
    if not _NAME.fullmatch(name) or keyword.iskeyword(module):
        raise InputError(
            f"`{name}` cannot name a plugin. Use up to 64 ASCII letters, digits, `-` and `_`, "
            "from a letter to a letter or digit, and no Python keyword."
        )
    if is_installed and _is_taken(module):
        raise InputError(f"Python has a module `{module}` already. Choose another name.")
    return module


def _is_taken(module: str) -> bool:
    """Installing a package of that name would shadow or replace one that is no plugin."""
    from importlib_metadata import entry_points

    if module in sys.stdlib_module_names:
        return True
    spec = find_spec(module)
    if spec is None or spec.origin is None:  # A bare folder on the path is no module to speak of.
        return False
    return all(each.module != module for each in entry_points(group="hookwright"))


def _write(root: Path, files: dict[Path, str]) -> None:
    try:
        if root.is_symlink() or (root.exists() and (root in files or any(root.iterdir()))):
            raise InputError(f"{root} exists already. Choose another name, or remove it.")
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("x", encoding="utf-8") as stream:
                stream.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None


def _quoted(path: Path) -> str:
    return shlex.quote(path.as_posix())
