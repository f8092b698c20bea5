import json

import pytest

from hookwright.cli.plugins.new import KINDS
from hookwright.inspection.offerings import KIND_OF_HOOK


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(venv, tmp_path_factory):
    """A package of each kind, made by the installed command and installed in one run of pip."""
    folder = tmp_path_factory.mktemp("scaffolds")
    names = [f"my-{kind}" for kind in KINDS]
    for name, kind in zip(names, KINDS, strict=True):
        succeeded(venv.run("hookwright", "plugins", "new", name, "--kind", kind, cwd=folder))
    venv.install(*(folder / name for name in names))
    yield folder
    succeeded(venv.run("pip", "uninstall", "--yes", *names))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_installs_and_passes_its_tests_and_the_check(venv, installed, kind):
    name = f"my-{kind}"
    assert " passed" in succeeded(venv.run("pytest", cwd=installed / name))
    done = venv.run("hookwright", "plugins", "check", name, "--format", "json")
    [plugin] = json.loads(succeeded(done))["plugins"]
    assert plugin["origin"].endswith(f"in {name} 0.1.0")
    assert not [note for note in plugin["notes"] if "not tried" in note]
    offered = [each["kind"] for each in plugin["contributes"]]
    assert offered == [kind] * (kind in KIND_OF_HOOK.values())


def test_all_kinds_work_side_by_side(venv, installed):
    done = venv.run("hookwright", "run", input="See TCK-004211.")
    assert succeeded(done) == "See <ticket>."


def test_a_file_is_the_source_of_the_package(project):
    succeeded(project.cli("plugins", "new", "plugins/My-Rules", "--kind", "validator", "--file"))
    succeeded(project.cli("plugins", "new", "My-Rules", "--kind", "validator"))
    file = project.root / "plugins/my_rules.py"
    assert file.read_text() == (project.root / "My-Rules/src/my_rules/__init__.py").read_text()
    project.write("hookwright.toml", '[plugins]\nplugin_files = ["plugins"]')
    assert project.cli("run", input="TODO").returncode == 1


@pytest.mark.parametrize(("path", "options"), [("mine/notes.txt", []), ("mine.py", ["--file"])])
def test_nothing_is_overwritten(project, path, options):
    kept = project.write(path, "my work")
    done = project.cli("plugins", "new", "mine", "--kind", "Tool_Adapter", *options)
    assert (done.returncode, kept.read_text()) == (2, "my work")
    assert "exists already" in done.stderr
    assert [each for each in project.root.rglob("*") if each.is_file()] == [kept]


@pytest.mark.parametrize("name", ["9lives", 'a"b', "class", "json", "pydantic", "."])
def test_a_name_that_could_not_work_is_refused(project, name):
    done = project.cli("plugins", "new", name, "--kind", "critic")
    assert (done.returncode, list(project.root.iterdir())) == (2, [])
