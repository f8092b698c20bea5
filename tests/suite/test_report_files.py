import pytest

from hookwright import InputError

SUITE = "agent: python:ag.py:f\ncases: my cases.csv\nevaluators: ['json_schema:any.json']"


@pytest.fixture(autouse=True)
def files(project):
    project.write("s.yaml", SUITE)
    project.write("my cases.csv", "input_text\n1\n")
    project.write("ag.py", "def f(text): return text")
    project.write("ag.sh", "cat")
    project.write("any.json", '{"type": "integer"}')
    project.write("c.yaml", "suite: {reports: ['junit:configured.xml']}")


def command(project, *options):
    return project.cli("test", "s.yaml", "--config=c.yaml", *options)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("ag.py", "import absent"),
        ("s.yaml", "cases: ["),
        ("c.yaml", "suite: {reports: ['junit:configured.xml']}\nplugins: {load: [absent]}"),
        ("c.yaml", "sweet: 1"),
    ],
)
def test_no_old_report_outlives_a_failed_start(project, file, text):
    reports = [project.write(name, "green") for name in ("j.xml", "configured.xml")]
    project.write(file, text)
    assert command(project, "--report=junit:j.xml").returncode == 2
    # A config that cannot be read names no report.
    assert [each.read_text() for each in reports] == ["", "green" * ("sweet" in text)]


@pytest.mark.parametrize(
    ("victim", "options"),
    [
        ("ag.py", {}),
        ("any.json", {}),
        ("my cases.csv", {}),
        ("hookwright.yaml", {}),
        ("ag.sh", {"agent": "command:sh ag.sh"}),
        ("runs.db", {"storage": "runs.db"}),
        ("kept", {"storage": "sqlite:///kept"}),
        ("kept", {"storage": "sql:kept"}),
        (".hookwright/runs.db", {"storage": "sql"}),
    ],
)
def test_a_report_never_overwrites_what_the_run_needs(run, project, victim, options):
    project.write("s.yaml", f"{SUITE}\n]")  # Even a broken suite names its files.
    kept, old = project.write(victim, "precious"), project.write("old.xml", "green")
    (project.root / "link").symlink_to(kept)
    for name in (victim, "link"):
        with pytest.raises(InputError, match="overwrite"):
            run("s.yaml", None, reports=[f"json:{name}", "junit:old.xml"], **options)
    assert (kept.read_text(), old.read_text()) == ("precious", "")


def test_a_report_never_overwrites_the_config(project):
    assert "overwrite" in command(project, "--report=json:c.yaml").stderr
    assert (project.root / "c.yaml").stat().st_size


def test_two_names_of_one_file_are_one_file(run, project):
    (project.root / "b").hardlink_to(project.write("a"))
    with pytest.raises(InputError, match="two reports"):
        run("s.yaml", reports=["json:a", "html:b"])


def test_a_report_is_written_byte_for_byte(project):
    source = r"""
        from hookwright import hookimpl

        class Table:
            name = "table"

            def generate(self, run):
                return "a\f,\u202eb\r\n"

        @hookimpl
        def reporters():
            return [Table()]
    """
    project.write("table.py", source)
    project.write("c.yaml", "plugins: {load: [table.py]}")
    done = command(project, "--report=table", "--report=table:t.csv")
    assert done.stdout == (project.root / "t.csv").read_bytes().decode() == "a\f,\u202eb\r\n"
