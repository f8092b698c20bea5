"""No order of register, start, call, fail, reload and close breaks the host's promise."""

import sys
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from hookwright import PluginError, PluginManager

SOURCE = """
from hookwright import PluginInterface, PluginMetadata, hookimpl
from witness import world
assert {fault!r} != "import"

class Subject(PluginInterface):
    metadata = PluginMetadata(name={name!r}, version="1", author="", description="",
        plugin_type=None, dependencies={needs!r}, host_version=">9" if {fault!r} == "check" else "")
    ready = False

    def _on_initialize(self):
        world.taken[self] += 1
        assert {fault!r} != "initialize"

    def _on_activate(self):
        assert {fault!r} != "activate"
        self.ready = True

    def _on_cleanup(self):
        world.released[self] += 1
        assert {fault!r} != "cleanup"

    @hookimpl
    def adapters(self):
        if not self.ready or world.released[self]:
            world.wrongly_called.append(self)
        assert {name!r} not in world.failing
        return {{{name!r}: dict}}
"""
NAMES = st.sampled_from("abcd")
FAULTS = st.sampled_from([None] * 6 + ["import", "check", "initialize", "activate", "cleanup"])
NEEDS = st.sampled_from([[], [], [], ["a"], ["b"], ["c"]])


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(TemporaryDirectory()))
        self.taken, self.released = Counter(), Counter()
        self.wrongly_called, self.failing, self.pins = [], set(), []
        self.expected = set()  # Every plugin that a gate must hear from.
        self.closed = False
        sys.modules["witness"] = witness = ModuleType("witness")
        witness.world = self

    @initialize(a=FAULTS, b=FAULTS, needs=NEEDS)
    def configure(self, a, b, needs):
        self.edit("a", a, [])
        self.edit("b", b, needs)
        config = {"auto_discover": False, "plugin_files": [str(self.folder)]}
        self.manager = PluginManager({"plugins": config}, builtins=False)
        self.expected = {"a", "b"}

    @rule(name=st.sampled_from("ab"), fault=FAULTS, needs=NEEDS)
    def edit(self, name, fault, needs):
        (self.folder / f"{name}.py").write_text(SOURCE.format(name=name, fault=fault, needs=needs))

    @rule(name=st.sampled_from("cd"), fault=FAULTS, needs=NEEDS, start=st.booleans())
    def register(self, name, fault, needs, start):
        names = {}
        with suppress(PluginError, AssertionError):
            exec(SOURCE.format(name=name, fault=fault, needs=needs), names)
            self.expected.add(self.manager.register(names["Subject"](), start=start))

    @rule()
    def start(self):
        with suppress(PluginError):
            self.manager.load_plugins(lazy=False)

    @rule(name=NAMES)
    def fail_or_recover(self, name):
        self.failing ^= {name}

    @rule(name=NAMES)
    def reload(self, name):
        with suppress(PluginError):
            self.manager.reload(name)

    @rule(name=NAMES)
    def unregister(self, name):
        was_there = self.manager.find(name)
        with suppress(PluginError):
            self.manager.unregister(name)
        if was_there and not self.manager.find(name):
            self.expected.discard(name)

    @rule()
    def begin_long_call(self):
        self.pins.append(self.manager.pinned())
        self.pins[-1].__enter__()

    @precondition(lambda self: self.pins)
    @rule()
    def end_long_call(self):
        self.pins.pop(0).__exit__()

    @precondition(lambda self: len(self.taken) > 3)
    @rule()
    def close(self):
        self.closed = True
        with suppress(PluginError):
            self.manager.close()

    @rule()
    def call(self):
        try:
            answers = self.manager.hook.adapters()
        except PluginError:
            assert self.closed or self.manager.failures or self.failing & self.expected
        else:
            assert not self.closed
            assert sorted(name for answer in answers for name in answer) == sorted(self.expected)

    @invariant()
    def nothing_is_called_or_cleaned_out_of_turn(self):
        assert self.wrongly_called == []
        assert all(count == 1 for count in (self.taken | self.released).values())

    def teardown(self):
        with self.stack:
            if hasattr(self, "manager"):
                self.close()
                while self.pins:
                    self.end_long_call()
            del sys.modules["witness"]
            assert self.taken == self.released


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=150, stateful_step_count=30)
