import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import settings

from hookwright import PluginError, PluginManager

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Project:
    """A user's folder, with real files, real package metadata and the real command."""

    def __init__(self, root, monkeypatch):
        self.root = root
        self.managers = []
        self._monkeypatch = monkeypatch

    def write(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def install(self, name, entry_points, modules=(), *, version="1.0", site="site"):
        """Lay out a distribution as pip would, in a folder that comes first on the path."""
        info = f"{site}/{name.replace('-', '_')}-{version}.dist-info"
        self.write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        self.write(f"{info}/entry_points.txt", entry_points)
        for module, source in dict(modules).items():
            self.write(f"{site}/{module}.py", source)
        self._monkeypatch.syspath_prepend(self.root / site)
        self._monkeypatch.setenv("PYTHONPATH", str(self.root / site), prepend=":")
        return self.root / info

    def manager(self, config=""):
        self.managers.append(PluginManager.from_config(self.write("hookwright.toml", config)))
        return self.managers[-1]

    def cli(self, *arguments, input=b"", timeout=120):
        command = [sys.executable, "-P", "-m", "hookwright", *map(str, arguments)]
        data = input.encode() if isinstance(input, str) else input
        done = subprocess.run(command, input=data, capture_output=True, timeout=timeout)
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        return done


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, monkeypatch)
    yield project
    for manager in project.managers:
        with suppress(PluginError):
            manager.close()
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if module else None
        if file and Path(file).is_relative_to(tmp_path):
            del sys.modules[name]


class Venv:
    """A new environment outside the checkout. It sees nothing of the one that runs the tests."""

    def __init__(self, root):
        self.root = root
        self.bin = root / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([sys.executable, "-m", "venv", root], check=True)

    def run(self, program, *arguments, cwd=None, input=None, env=()):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "PYTHON"))}
        path = f"{self.bin}{os.pathsep}{inherited['PATH']}"
        return subprocess.run(
            [self.bin / program, *map(str, arguments)],
            cwd=cwd or self.root,
            input=input,
            env=inherited | {"PATH": path} | dict(env),
            capture_output=True,
            text=True,
            timeout=900,
        )

    def install(self, *requirements):
        done = self.run("python", "-m", "pip", "install", *requirements)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def new_venv(tmp_path_factory):
    return lambda: Venv(tmp_path_factory.mktemp("venv"))


@pytest.fixture(scope="session")
def venv(new_venv, wheel):
    """Shared by all tests, so each uninstalls what it installs."""
    venv = new_venv()
    venv.install(f"{wheel}[testing]")
    return venv
