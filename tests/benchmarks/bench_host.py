"""Start-up and dispatch, beside pluggy, apluggy and stevedore."""

import asyncio
import compileall
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import apluggy
import pluggy
from measure import race, row

import hookwright
from hookwright import Host, PluginManager, TextResult, ValidationResult

hookspec, hookimpl = pluggy.HookspecMarker("app"), pluggy.HookimplMarker("app")
KILOBYTE = "word " * 200

PLUGIN = """
import pluggy, pydantic
class Settings(pydantic.BaseModel):
    limit: int = {number}
@pluggy.HookimplMarker("app")
def {hook}():
    return Settings().limit
"""
SPECS = """
import pluggy
class Specs:
    @pluggy.HookspecMarker("app")
    def needed(self) -> int: ...
    @pluggy.HookspecMarker("app")
    def other(self) -> int: ...
"""
STARTS = {
    "ours": f"{SPECS}import hookwright\nassert hookwright.Host('app', Specs).hook.needed() == [0]",
    "pluggy": f"{SPECS}pm = pluggy.PluginManager('app')\npm.add_hookspecs(Specs)\n"
    "pm.load_setuptools_entrypoints('app.needed'); pm.load_setuptools_entrypoints('app.other')\n"
    "assert pm.hook.needed() == [0]",
    "stevedore": "from stevedore import DriverManager\n"
    "assert DriverManager('app.needed', 'plugin0').driver.needed() == 0",
}


def command(*arguments, folder, text=b"", **env):
    environment = os.environ | env
    return lambda: subprocess.run(
        arguments, cwd=folder, env=environment, input=text, check=True, capture_output=True
    )


def start_up(folder):
    site = folder / "site"
    for number in range(1300):
        info = site / f"package{number}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: package{number}\nVersion: 1.0\n"
        )
        if number < 1000:
            hook = "other" if number else "needed"
            (info / "entry_points.txt").write_text(
                f"[app.{hook}]\nplugin{number} = plugin{number}\n"
            )
            (site / f"plugin{number}.py").write_text(PLUGIN.format(number=number, hook=hook))
    compileall.compile_dir(site, quiet=1)  # As pip does.
    env = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(folder / "cache")}
    # stevedore turns its cache off for a Python under /tmp, and for no other reason here.
    assert not sys.executable.startswith("/tmp")
    runs = {
        n: command(sys.executable, "-c", code, folder=folder, **env) for n, code in STARTS.items()
    }
    best = race(runs)
    measure, ours = "First answer, 1,000 plugins installed", f"{best['ours'] * 1e3:.0f} ms"
    faster = f"{best['pluggy'] / best['ours']:.2f}× as fast"
    row(measure, ours, f"pluggy {best['pluggy'] * 1e3:.0f} ms", faster, "2× as fast")
    slower = f"{best['ours'] / best['stevedore']:.2f}× the time"
    row(measure, ours, f"stevedore {best['stevedore'] * 1e3:.0f} ms", slower, "1.25× the time")


def command_line(folder):
    program = Path(sys.executable).with_name("hookwright")
    best = race(
        {
            "python": command(sys.executable, "-c", "pass", folder=folder),
            "help": command(program, "--help", folder=folder),
            "run": command(
                program, "run", folder=folder, text=b"Write to kim@example.com today.\n"
            ),
        },
        rounds=15,
    )
    bare, helps, run = (best[name] * 1e3 for name in ("python", "help", "run"))
    python = f"Python {bare:.0f} ms"
    row("`hookwright --help`", f"{helps:.0f} ms", python, f"+{helps - bare:.0f} ms", "+100 ms")
    row(
        "`hookwright run`, one line",
        f"{run:.0f} ms",
        python,
        f"+{run - bare:.0f} ms",
        "300 ms in all",
    )


class Specs:
    @hookspec
    def count(self, text) -> int: ...

    @hookspec
    async def ask(self, text) -> int: ...

    @hookspec
    async def wait(self) -> int: ...

    @hookspec
    async def validate(self, text, result): ...


class Plugin:
    @hookimpl
    def count(self, text):
        return len(text)

    @hookimpl
    async def ask(self, text):
        return len(text)

    @hookimpl
    async def wait(self):
        await asyncio.sleep(0.05)
        return 1


class Validator:
    @hookimpl
    @hookwright.hookimpl
    async def validate(self, text, result):
        return ValidationResult(validator="length", passed=len(text) > len(result.critiques))


def with_ten(manager, plugin):
    if not isinstance(manager, PluginManager):
        manager.add_hookspecs(Specs)
    for number in range(10):
        manager.register(plugin(), f"plugin{number}")
    return manager


def per_call(hooks, calls=2000, **arguments):
    """Microseconds for one call of each hook, sync or async."""

    async def repeat(hook):
        for _ in range(calls):
            if asyncio.iscoroutine(result := hook(**arguments)):
                await result

    def plain(hook):
        for _ in range(calls):
            hook(**arguments)

    first = next(iter(hooks.values()))
    is_async = first.spec.is_async
    with asyncio.Runner() as runner:
        runs = {
            name: (lambda h=hook: runner.run(repeat(h))) if is_async else (lambda h=hook: plain(h))
            for name, hook in hooks.items()
        }
        return [seconds / calls * 1e6 for seconds in race(runs, rounds=11).values()]


def dispatch():
    host = with_ten(Host("app"), Plugin)
    bare, peer = (
        with_ten(pluggy.PluginManager("app"), Plugin),
        with_ten(apluggy.PluginManager("app"), Plugin),
    )
    ours, theirs = per_call({"ours": host.hook.count, "pluggy": bare.hook.count}, text=KILOBYTE)
    result = f"{ours / theirs:.2f}× the time"
    row("Ten sync plugins", f"{ours:.1f} µs", f"pluggy {theirs:.1f} µs", result, "2× the time")

    ours, theirs = per_call({"ours": host.hook.ask, "apluggy": peer.ahook.ask}, text=KILOBYTE)
    result = f"{theirs / ours:.2f}× as fast"
    row("Ten async plugins", f"{ours:.0f} µs", f"apluggy {theirs:.0f} µs", result, "2× as fast")

    manager, peer = (
        with_ten(PluginManager(), Validator),
        with_ten(apluggy.PluginManager("app"), Validator),
    )
    hooks = {"ours": manager.hook.validate, "apluggy": peer.ahook.validate}
    ours, theirs = per_call(
        hooks, text=KILOBYTE, result=TextResult(original_text="", final_text="")
    )
    measure = "Ten validators, each given its own copy of `result`"
    row(measure, f"{ours:.0f} µs", f"apluggy {theirs:.0f} µs", f"{theirs / ours:.2f}× as fast", "")

    (waited,) = per_call({"ours": host.hook.wait}, calls=2)
    row("Ten plugins that each wait 50 ms", f"{waited / 1e3:.1f} ms", "", "", "55 ms")


def isolation(folder):
    (folder / "far.py").write_text(
        "import pluggy\n"
        "from hookwright import ValidationResult, hookimpl\n"
        "@pluggy.HookimplMarker('app')\n"
        "def count(text): return len(text)\n"
        "@hookimpl\n"
        "async def validate(text, result): return ValidationResult(validator='v', passed=True)\n"
    )
    near = {"load": [str(folder / "far.py")]}
    far = near | {"isolate": ["far"]}
    result = TextResult(original_text=KILOBYTE, final_text=KILOBYTE)
    for measure, make, hook, arguments in (
        ("Isolated sync call, 1 kB", lambda config: Host("app", Specs, config), "count", {}),
        (
            "Isolated `validate`, 1 kB",
            lambda config: PluginManager({"plugins": config}),
            "validate",
            {"result": result},
        ),
    ):
        with make(far) as isolated, make(near) as local:
            hooks = {"isolated": getattr(isolated.hook, hook), "local": getattr(local.hook, hook)}
            ours, base = per_call(hooks, calls=500, text=KILOBYTE, **arguments)
        row(
            measure,
            f"{ours:.0f} µs",
            f"in process {base:.0f} µs",
            f"+{ours - base:.0f} µs",
            "+200 µs",
        )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        start_up(Path(name))
        command_line(Path(name))
        dispatch()
        isolation(Path(name))
