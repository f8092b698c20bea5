import pytest

from hookwright import ConfigError, PluginManager, load_config
from host.fault_table import hook

FORMS = {
    "hookwright.toml": "[plugins]\nplugin_files = ['plugins/*.py']\ntimeout = 5\n",
    "app.YAML": "plugins:\n  plugin_files:\n    - plugins/*.py\n  timeout: 5\n  load:\n",
    "pyproject.toml": "[project]\nname = 'x'\n[tool.hookwright.plugins]\n"
    "plugin_files = ['plugins/*.py']\ntimeout = 5\n",
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"], ids=["plain", "bom"])
def test_every_form_gives_one_config_with_paths_beside_it(project, name, start):
    project.write("a [1]/plugins/mine.py", hook())
    path = project.root / "a [1]" / name
    path.write_bytes(start + FORMS[name].replace("\n", "\r\n").encode())
    with PluginManager.from_config(path) as manager:
        assert manager.timeout == 5
        assert manager.has_plugin("mine")


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("a.toml", "[plugin]\n", "Did you mean `plugins`"),
        ("a.toml", "[plugins]\nTimeout = 1\n", "Did you mean `timeout`"),
        ("a.toml", "[plugins\n", "line 1"),
        ("a.yaml", "plugins: {}\nplugins: {}\n", "line 2: the key `plugins` stands twice"),
        ("a.yaml", "plugins:\n\tload: []\n", "line 2"),
        ("a.yaml", "- a list\n", "valid dictionary"),
        ("a.yaml", "[" * 100_000, "nest"),
        ("a.ini", "", "must end in"),
        ("pyproject.toml", "[project]\n", "no `[tool.hookwright]`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_names_the_cause(project, name, text, says):
    with pytest.raises(ConfigError) as raised:
        load_config(project.write(name, text))
    assert says in str(raised.value)
    assert name in str(raised.value)


def test_yaml_aliases_cannot_stand_for_more_than_memory_holds(project):
    lines = ["a0: &a0 [1, 1]", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40))]
    with pytest.raises(ConfigError, match="more than 10,000,000 values"):
        load_config(project.write("a.yaml", "\n".join(lines)))


def test_every_fault_is_listed_at_once(project):
    with pytest.raises(ConfigError) as raised:
        project.manager(
            "[plugins]\nload = ['keyword', 'x.py']\nisolate = ['y']\nplugin_files = ['z']"
        )
    assert len(str(raised.value).splitlines()) == 4


def test_a_pattern_that_matches_nothing_warns_if_another_matches(project, caplog):
    project.write("plugins/a.py", hook())
    assert project.manager("plugins.plugin_files = ['plugins', 'gone/*.py']").has_plugin("a")
    assert "`gone/*.py` matches no Python file" in caplog.text


def test_settings_must_reach_a_plugin_that_takes_them(project):
    project.write("mine.py", hook())
    with pytest.raises(ConfigError, match=r"no plugin `mien`\. Did you mean `mine`"):
        project.manager("[plugins]\nload = ['mine.py']\nsettings.mien.x = 1")
    with pytest.raises(ConfigError, match="takes no settings"):
        project.manager("[plugins]\nload = ['mine.py']\nsettings.mine.x = 1")


def test_with_plugins_off_only_builtins_load(project):
    project.write("plugins/a.py", "raise OSError")
    project.install("b", "[hookwright]\nb = absent")
    manager = project.manager("""
        [plugins]
        enabled = false
        plugin_files = ["plugins"]
        load = ["readability", "plugins/a.py"]
    """)
    assert all(plugin.builtin for plugin in manager.plugins)
    assert manager.has_plugin("readability")


def test_only_the_command_line_looks_in_the_working_directory(project):
    project.write("hookwright.toml", "nonsense = 1")
    PluginManager().close()
    assert project.cli("run").returncode == 2
    assert project.cli("run", "--no-config").returncode == 0
    project.write("hookwright.yaml", "")
    assert "several configs" in project.cli("run").stderr
