import subprocess
import sys

import pytest

from hookwright import (
    PluginDependencyError,
    PluginDiscoveryError,
    PluginLoader,
    PluginRegistrationError,
    PluginRegistry,
    PluginStatus,
    PluginType,
)
from host.fault_table import validator


def plugin(name, **metadata):
    names = {}
    exec(validator(name=name, **metadata), names)
    return names["Subject"]()


def test_a_registry_is_a_view_of_its_manager(project):
    manager = project.manager()
    registry, first = PluginRegistry(manager), plugin("first")
    registry.register(first)
    with pytest.raises(PluginRegistrationError, match="name is taken"):
        registry.register(plugin("first"))
    assert registry.get_plugin("first") is first is manager.get_plugin("first")
    assert registry.get_metadata("first") == first.metadata
    assert registry.list_plugins(PluginType.VALIDATOR) == ["first"]
    assert registry.list_plugins(PluginType.CRITIC) == []
    assert registry.get_status("first") is PluginStatus.LOADED
    assert manager.hook.validate.call_order() == ["first"]
    assert registry.get_all_status()["first"]["status"] == "active"
    registry.unregister("first")
    assert first.status is PluginStatus.DISABLED
    assert [registry.get_plugin("first"), registry.get_status("first")] == [None, None]


def test_a_registry_refuses_a_missing_dependency():
    with pytest.raises(PluginDependencyError, match="needy -> gone"):
        PluginRegistry().register(plugin("needy", dependencies=["gone"]))


def test_a_loader_returns_what_works_and_keeps_what_failed(project):
    project.write("folder/good.py", validator(name="good"))
    project.write("folder/bad.py", "raise OSError('no')")
    project.install("x", "[my.group]\nx = x_mod:Subject", {"x_mod": validator(name="installed")})
    loader = PluginLoader()
    assert [each.name for each in loader.load_from_directory("folder")] == ["good"]
    assert [each.status for each in loader.load_from_entry_points("my.group")] == ["active"]
    assert sorted(loader.get_loaded_plugins()) == ["good", "installed"]
    assert list(loader.get_failed_plugins()) == ["bad"]
    with pytest.raises(PluginDiscoveryError, match="no folder"):
        loader.load_from_directory("elsewhere")


def test_resolving_and_validating():
    loader = PluginLoader()
    a, b = plugin("a", dependencies=["b"]), plugin("b")
    assert loader.resolve_dependencies([a, b]) == [b, a]
    with pytest.raises(PluginDependencyError, match="missing"):
        loader.resolve_dependencies([a])
    with pytest.raises(PluginDependencyError, match="a -> b -> a"):
        loader.resolve_dependencies([a, plugin("b", dependencies=["a"])])
    assert loader.validate_plugin(b)
    assert not loader.validate_plugin(plugin("c", python_version="<3"))


def test_the_global_functions_share_one_manager(project):
    project.install("x", "[hookwright.validate]\nx = x_mod", {"x_mod": validator(name="one")})
    project.write("folder/two.py", validator(name="two"))
    program = """if True:
        import hookwright as h
        found = h.discover_and_load_plugins()
        assert found["validator"] == [h.get_plugin("one")] == h.load_all_plugins()
        assert h.load_plugins_from_entry_points("nothing") == found["critic"] == []
        (two,) = h.load_plugins_from_directory("folder")
        h.get_plugin_registry().unregister("two")
        h.register_plugin(type(two)())
        print(h.list_plugins(), h.get_plugin_loader().get_failed_plugins())
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "['one', 'two'] {}\n", done.stderr
