"""With healthy plugins, a Host answers exactly as pluggy does."""

import asyncio
import functools
import warnings
from types import ModuleType

import pluggy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookwright import Host, PluginCallError, PluginError

hookspec, hookimpl = pluggy.HookspecMarker("app"), pluggy.HookimplMarker("app")


class Specs:
    @hookspec
    def every(self, log, number, scale=10): ...

    @hookspec(firstresult=True)
    def first(self, log, number, scale=10): ...

    @hookspec(historic=True)
    def past(self, log, number, scale=10): ...


class AsyncSpecs:
    @hookspec
    async def every(self, log, number, scale=10): ...

    @hookspec(firstresult=True)
    async def first(self, log, number, scale=10): ...


def implementation(label, kind):
    def value(log, number):
        log.append(label)
        return label, number

    def scaled(scale, number):
        return label, scale * number

    def abstains(log):
        log.append(label)

    def falsy():
        return 0

    def wrapper(log):
        log.append(f"enter {label}")
        result = yield
        log.append(f"leave {label} {result}")
        return [*result[::-1], label] if isinstance(result, list) else (label, result)

    def hookwrapper(log):
        log.append(f"enter {label}")
        outcome = yield
        outcome.force_result([label, outcome.get_result()])

    return locals()[kind]


PLAIN = ["value", "scaled", "abstains", "falsy"]
ORDER = st.sampled_from([{}, {}, {"tryfirst": True}, {"trylast": True}])
IMPLEMENTATIONS = st.one_of(
    st.tuples(
        st.sampled_from(["every", "first"]),
        st.sampled_from([*PLAIN, "wrapper", "hookwrapper"]),
        ORDER,
    ),
    st.tuples(st.sampled_from(["past", "unknown"]), st.sampled_from(PLAIN), ORDER),
)
PLUGINS = st.lists(st.lists(IMPLEMENTATIONS, max_size=4), max_size=6)


def build(number, recipe):
    plugin = ModuleType(f"plugin{number}")
    for index, (hook, kind, order) in enumerate(recipe):
        style = {kind: True} if "wrapper" in kind else {}
        mark = hookimpl(specname=hook, optionalhook=True, **order, **style)
        setattr(plugin, f"f{index}", mark(implementation(f"{number}.{index}", kind)))
    return plugin


def bare_pluggy():
    manager = pluggy.PluginManager("app")
    manager.add_hookspecs(Specs)
    return manager


@settings(max_examples=300)
@given(PLUGINS, st.integers(0, 6), st.integers(0, 6))
def test_same_results_and_order_as_pluggy(recipes, history_at, removed):
    def play(manager):
        log = []
        for number, recipe in enumerate(recipes):
            if number == history_at:
                manager.hook.past.call_historic(log.append, {"log": log, "number": 1})
            manager.register(build(number, recipe))
            log.append(manager.hook.every(log=log, number=number))
        if removed < len(recipes):
            manager.unregister(name=f"plugin{removed}")
        log.append(manager.hook.every(log=log, number=2, scale=3))
        log.append(manager.hook.first(log=log, number=2))
        return log, [each.plugin_name for each in manager.hook.every.get_hookimpls()]

    assert play(Host("app", Specs, {"auto_discover": False})) == play(bare_pluggy())


@settings(max_examples=100)
@given(PLUGINS, st.sampled_from(["every", "first"]))
def test_async_hooks_keep_the_same_semantics(recipes, hook):
    host, bare = Host("app", AsyncSpecs, {"auto_discover": False}), bare_pluggy()
    for number, recipe in enumerate(recipes):
        host.register(build(number, recipe))
        bare.register(build(number, recipe))
    ours, theirs = [], []
    ours.append(asyncio.run(getattr(host.hook, hook)(log=ours, number=2)))
    theirs.append(getattr(bare.hook, hook)(log=theirs, number=2))
    assert ours == theirs


def plugin_with(**functions):
    plugin = ModuleType("plugin")
    vars(plugin).update(functions)
    return plugin


def test_what_pluggy_passes_over_runs_too():
    def keyword_only(*, number):
        return number

    host = Host("app", Specs)
    cached = hookimpl(specname="every")(functools.cache(lambda number: -number))
    host.register(plugin_with(a=hookimpl(specname="every")(keyword_only), b=cached))
    assert host.hook.every(log=[], number=2) == [-2, 2]


def test_a_failure_in_historic_replay_leaves_nothing_registered():
    host = Host("app", Specs)
    host.hook.past.call_historic(kwargs={"log": [], "number": 0})
    plugin = plugin_with(past=hookimpl(lambda number: 1 / number), every=hookimpl(lambda: 1))
    with pytest.raises(PluginError, match="ZeroDivisionError"):
        host.register(plugin)
    assert host.hook.every(log=[], number=1) == []


@pytest.mark.parametrize("style", ["wrapper", "hookwrapper"])
def test_a_wrapper_sees_a_failure_but_cannot_lift_it(style):
    seen = []

    def forgiving():
        try:
            outcome = yield
            seen.append(outcome.exception)
            outcome.force_result(["fine"])
        except PluginCallError as error:
            seen.append(error)
            return ["fine"]

    host = Host("app", Specs)
    host.register(plugin_with(every=hookimpl(lambda: 1 / 0)), "bad")
    host.register(plugin_with(every=hookimpl(**{style: True})(forgiving)), "kind")
    with pytest.raises(PluginCallError, match="bad"):
        host.hook.every(log=[], number=1)
    assert "ZeroDivisionError" in str(seen[0])


@pytest.mark.parametrize("when", ["before", "after", "never", "twice"])
def test_a_broken_wrapper_is_named_and_loses_no_results(when):
    def broken():
        assert when != "before"
        if when != "never":
            yield
        assert when != "after"
        if when == "twice":
            yield

    host = Host("app", Specs)
    host.register(plugin_with(every=hookimpl(lambda: 1)), "good")
    host.register(plugin_with(every=hookimpl(wrapper=True)(broken)), "broken")
    with pytest.raises(PluginCallError) as raised:
        host.hook.every(log=[], number=1)
    assert ([each.plugin for each in raised.value.failures], raised.value.results) == (
        ["broken"],
        [1],
    )


def test_specifications_can_be_added_later_and_can_warn():
    class Later:
        @hookspec(warn_on_impl=DeprecationWarning("use another"))
        def later(self, number): ...

    host = Host("app", Specs)
    host.register(plugin_with(later=hookimpl(optionalhook=True)(lambda number: number)), "good")
    host.register(plugin_with(later=hookimpl(optionalhook=True)(lambda wrong: 0)), "bad")
    host.add_hookspecs(Later)
    assert {each.plugin: each.value for each in host.hook.later.outcomes(number=1)} == {
        "good": 1,
        "bad": None,
    }
    with pytest.raises(PluginError, match="unknown argument `wrong`"):
        host.check_pending()
    with warnings.catch_warnings(record=True, action="always") as caught:
        host.register(plugin_with(later=hookimpl(lambda: 0)), "new")
    assert [str(each.message) for each in caught] == ["use another"]


def test_questions_about_plugins_get_pluggys_answers(project):
    source = "import pluggy\n@pluggy.HookimplMarker('app')\ndef first(): return 1"
    project.install("acme", "[app]\nacme = acme_plugin", {"acme_plugin": source})
    own, stranger = plugin_with(every=hookimpl(lambda: 1)), object()

    def answers(manager):
        manager.add_hookspecs(Specs)
        loaded = manager.load_setuptools_entrypoints("app")
        manager.register(own, "own")
        return [
            loaded,
            manager.get_plugins(),
            manager.list_name_plugin(),
            [(plugin, dist.project_name) for plugin, dist in manager.list_plugin_distinfo()],
            [manager.is_registered(own), manager.is_registered(stranger)],
            [hook.name for hook in manager.get_hookcallers(own)],
            manager.get_hookcallers(stranger),
        ]

    assert answers(Host("app")) == answers(pluggy.PluginManager("app"))


def test_a_blocked_name_stays_out():
    host = Host("app", Specs)
    host.register(plugin_with(every=hookimpl(lambda: 1)), "one")
    host.set_blocked("one")
    host.register(plugin_with(every=hookimpl(lambda: 2)), "one")
    assert (host.is_blocked("one"), host.hook.every(log=[], number=1)) == (True, [])
