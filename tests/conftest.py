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
