import json

import pytest

FILES = '[plugins]\nplugin_files = ["plugins"]\n'
DETECTOR = 'def safeai_detectors():\n    return [("{}", "internal.id", r"{}")]\n'


@pytest.fixture
def mixed(project):
    project.write("hookwright.toml", FILES + 'disable = ["ssn"]')
    project.write("plugins/bad.py", "print('noise')\nimport not_installed")
    project.write("plugins/helper.py", "LIMIT = 3")
    project.write("plugins/linear.py", DETECTOR.format("order", r"ORD-\d+"))
    project.write("plugins/behind.py", DETECTOR.format("after", r"(?<=ID )\d+"))
    return project


def as_json(project, *arguments):
    done = project.cli("plugins", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_list_names_a_broken_plugin_once_and_exits_0(mixed):
    done = mixed.cli("plugins", "list")
    assert done.returncode == 0
    assert "bad (plugins/bad.py:2): importing it raised ModuleNotFoundError" in done.stdout
    assert "Install the package that provides `not_installed`." in done.stdout
    assert "plugins/helper.py (holds no plugin)" in done.stdout
    assert done.stderr == "noise\n"
    assert max(map(len, done.stdout.splitlines())) <= 100


def test_list_gives_each_status_and_the_call_order(mixed):
    mixed.install("late", "[hookwright.validate]\nlate = late", {"late": "raise OSError"})
    survey = as_json(mixed, "list")
    expected = {
        "bad": "error",
        "late": "error",
        "helper": "empty",
        "linear": "active",
        "email": "active",
        "ssn": "disabled",
        "length": "off",
    }
    assert {p["name"]: p["status"] for p in survey["plugins"]}.items() >= expected.items()
    assert survey["call_order"]["detectors"][:3] == ["behind", "linear", "email"]


def test_list_shows_failures_that_only_a_call_reveals(project):
    project.write("hookwright.toml", FILES)
    header = "from hookwright import hookimpl\n@hookimpl\n"
    project.write("plugins/a.py", header + "def policy_templates(): return {'mine': []}")
    project.write("plugins/b.py", header + "def policy_templates(): return {'mine': []}")
    project.write("plugins/c.py", header + "def evaluators(): return None")
    found = {p["name"]: p for p in as_json(project, "list")["plugins"]}
    assert "`mine` in `policy_templates` is offered by a" in found["a"]["problems"][0]["cause"]
    assert (found["c"]["status"], found["c"]["health"]["healthy"]) == ("error", False)


@pytest.mark.parametrize(("name", "engine"), [("linear", "RE2"), ("behind", "falls back to `re`")])
def test_info_tells_what_a_detector_runs_on(mixed, name, engine):
    assert f"internal.id, {engine}" in mixed.cli("plugins", "info", name).stdout


def test_info_shows_metadata_and_health_but_no_secret(project):
    project.write(
        "plugins/remote.py",
        """
        from hookwright import PluginMetadata, ValidatorPlugin

        class Remote(ValidatorPlugin):
            metadata = PluginMetadata(
                name="remote", version="1.2", author="Ops", description="Asks a service.",
                plugin_type="validator", default_config={"retries": 2},
            )
            async def validate(self, text, result): ...
            def get_health_status(self):
                return {"healthy": False, "last": "refused " + self.config["api_key"]}
        """,
    )
    settings = """
    [plugins.settings.remote]
    api_key = "hidden-one"
    password = 987123
    max_tokens = 40
    url = "db://me:hidden-two@host.test"
    """
    project.write("hookwright.toml", FILES + settings)
    details = as_json(project, "info", "remote")
    assert details["settings"] == {
        "retries": 2,
        "api_key": "***",
        "password": "***",
        "max_tokens": 40,
        "url": "db://me:***@host.test",
    }
    assert (details["metadata"]["author"], details["health"]["last"]) == ("Ops", "refused ***")
    text = project.cli("plugins", "info", "remote").stdout
    assert "reports that it is unhealthy" in text
    assert "hidden" not in text + json.dumps(details)


def test_info_on_a_built_in_that_is_off_shows_its_defaults(project):
    details = as_json(project, "info", "length")
    assert (details["status"], details["settings"]["unit"]) == ("off", "characters")


def test_info_suggests_a_name(mixed):
    done = mixed.cli("plugins", "info", "lineer")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean `linear`?" in done.stderr


def test_help_imports_no_plugin(project):
    project.install("eager", "[hookwright]\neager = eager", {"eager": "open('marker', 'w')"})
    for command in ("", "list", "info", "check", "new"):
        assert project.cli("plugins", *command.split(), "--help").returncode == 0
    assert not (project.root / "marker").exists()
