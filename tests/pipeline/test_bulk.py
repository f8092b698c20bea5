import io
import json
import os
from operator import length_hint
from pathlib import Path

import pytest

from hookwright import InputError, PluginError, hookimpl, run_files
from hookwright.pipeline.executors import InProcess, batches, in_order


def run(manager, paths, **options):
    stream = io.BytesIO()
    report = run_files(manager, paths, field="text", output=stream, **options)
    return stream.getvalue().decode(), report


def listing(folder="."):
    return sorted(path.as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_each_record_is_written_or_reported_by_line(project, secret):
    lines = [
        '{"n": 1.10,  "text": "fine"}',
        '{"text": "kim@example.com", "other": "lee@example.com"}',
        json.dumps({"text": secret}),
        '{"body": "kim@example.com"}',
        '{"text": 4242424242424242}',
        '{"text": "kim@example.com',
        '{"text": [{"content": "kim@example.com", "n": 2}]}',
        r'{"text": "\ud83d kim\u0040example.com"}',
    ]
    project.write("in.jsonl", "\n".join(lines))
    done = project.cli("run", "in.jsonl", "--field", "text", "--output", "out.jsonl")
    assert Path("out.jsonl").read_text().splitlines() == [
        lines[0],
        '{"text": "<email>", "other": "lee@example.com"}',
        '{"text": [{"content": "<email>", "n": 2}]}',
        r'{"text": "\ud83d <email>"}',
    ]
    assert done.returncode == 1
    for line in ("3: blocked", "4: malformed: has no field", "5: malformed", "6: malformed"):
        assert f"in.jsonl:{line}" in done.stderr
    assert "8 records: 1 clean, 3 redacted, 1 blocked, 3 malformed." in done.stderr
    assert "@" not in done.stderr


def test_json_lines_from_stdin_with_a_json_report(project):
    lines = '{"text": "a"}\n{"text": {"to": "kim@example.com"}}\n[]\n'
    done = project.cli("run", "--field", "text", "--format", "json", input=lines)
    items = json.loads(done.stdout)["items"]
    assert [(item["line"], item["status"]) for item in items] == [(2, "redacted"), (3, "malformed")]
    assert items[0]["findings"][0]["path"] == ["to"]


def test_a_csv_keeps_its_form(project):
    content = '\ufeffExport\r\nid;Text\r\n"1";"as it was"\r\n2;"to %s;\nbye"\r\n'
    Path("in.csv").write_bytes((content % "kim@example.com").encode())
    assert run(project.manager(), "in.csv")[0] == content % "<email>"


@pytest.mark.parametrize(
    "content", ["For kim@example.com\nid,text\n1,a\n", "0,text,kim@example.com\n1,image,more\n"]
)
def test_nothing_above_the_records_goes_out_unscanned(project, content):
    done = project.cli("run", project.write("a.csv", content), "--field", "text")
    assert (done.returncode, done.stdout) == (2, "")
    assert "does not pass: email on line 1" in done.stderr


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.csv", "A,n,b\n", "%s,1,%s\n"), ("a.jsonl", "", '{"A": "%s", "n": 1.0, "b": "%s"}\n')],
)
def test_every_field_that_is_named_is_checked(project, secret, name, header, row):
    mail = "kim@example.com"
    pairs = [(mail, "x"), ("x", mail), (secret, mail), ("x", secret), ("x", "y")]
    project.write(name, header + "".join(row % pair for pair in pairs))
    done = project.cli("run", name, "--field", "a", "--field", "b", "--workers", "2")
    kept = [("<email>", "x"), ("x", "<email>"), ("x", "y")]
    assert (done.returncode, done.stdout) == (1, header + "".join(row % pair for pair in kept))
    assert "5 records: 1 clean, 2 redacted, 2 blocked." in done.stderr
    assert ": at b: email" in done.stderr


def test_other_files_in_a_folder_do_not_stop_its_tables(project):
    files = {".DS_Store": "\0", "._a.csv": "\0", "README": "kim@example.com", "a.csv": "text\nx\n"}
    for name, content in files.items():
        project.write(f"in/{name}", content)
    written, report = run(project.manager(), "in")
    assert (written, [item.file for item in report.withheld]) == ("text\nx\n", ["in/README"])


def test_tables_are_joined_under_one_header(project):
    manager = project.manager()
    for name, content in {"a": "id,text\n1,x", "b": "id,text\n", "c": "\ufeffid,text\n2,y"}.items():
        project.write(f"{name}.csv", content)
    assert run(manager, ["a.csv", "b.csv", "c.csv"])[0] == "id,text\n1,x\n2,y"
    project.write("d.csv", "text,id\nz,3\n")
    with pytest.raises(InputError, match="other columns"):
        run(manager, ["a.csv", "d.csv"])


def test_parquet_keeps_its_other_columns_and_types(project, secret):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    texts = arrow.array(["a", secret, None, "kim@example.com"]).dictionary_encode()
    table = arrow.table({"at": arrow.array([1, 2, 3, 4], arrow.timestamp("ns")), "Text": texts})
    parquet.write_table(table, "in.parquet")
    manager = project.manager()
    report = run_files(manager, "in.parquet", field="text", output="out.parquet")
    written = parquet.read_table("out.parquet")
    assert written.schema == table.schema
    assert written["Text"].to_pylist() == ["a", "<email>"]
    assert written["at"].cast("int64").to_pylist() == [1, 4]
    assert [item.line for item in report.withheld] == [2, 3]
    project.write("bad.parquet", "text")
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        run(manager, "bad.parquet")


def test_parquet_with_views_and_two_fields(project, secret):
    arrow = pytest.importorskip("pyarrow", "21")
    parquet = pytest.importorskip("pyarrow.parquet")
    texts = ["a", secret, "write to kim@example.com"] * 1000
    view = arrow.array(texts, arrow.string_view())
    other = arrow.array([str(n) * 9 for n in range(3000)], arrow.string_view())
    table = arrow.table({"a": view, "b": texts, "other": other})
    parquet.write_table(table, "in.parquet")
    run_files(project.manager(), "in.parquet", field=["a", "b"], output="out.parquet")
    written = parquet.read_table("out.parquet")
    assert written.schema == table.schema
    assert written["a"].to_pylist() == written["b"].to_pylist() == ["a", "write to <email>"] * 1000
    assert written["other"].to_pylist() == [str(n) * 9 for n in range(3000) if n % 3 != 1]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_folder_is_mirrored_less_what_is_withheld(project, secret, workers):
    files = {
        "a.txt": "kim@example.com",
        "sub/b.md": "",
        ".env": secret,
        ".git/x": "",
        "c.png": "\0",
    }
    for name, content in files.items():
        project.write(f"in/{name}", content)
    os.mkfifo("in/pipe")
    report = run_files(project.manager(), "in", output="out", workers=workers)
    assert listing("out") == ["out/a.txt", "out/sub/b.md"]
    assert Path("out/a.txt").read_text() == "<email>"
    withheld = {item.file: item.report.status for item in report.withheld}
    assert withheld == {"in/.env": "blocked", "in/c.png": "unreadable", "in/pipe": "unreadable"}


@pytest.mark.parametrize(
    ("paths", "output", "cause"),
    [
        ("in/a.csv", "in/a.csv", "also an input"),
        ("in/a.csv", "link.csv", "also an input"),
        ("in", "in", "new or empty folder"),
        ("in/a.csv", "pipe", "not a regular file"),
        ("in/a.csv", "out.jsonl", "format of the input"),
        ("in/a.csv", "out.tsv", "format of the input"),
        ("in/a.csv", "out.XLSX", "format of the input"),
        ("in/a.csv", "out.csv.gz", "format of the input"),
        ("in/a.csv", "nowhere/out.csv", "Cannot write in"),
        (["in/a.csv", "a.csv"], "out", "2 inputs would be written"),
        (["in/a.csv", "b.jsonl"], "out.csv", "cannot be joined"),
        ("hookwright.toml", "out", "must end in"),
        ("broken.csv", "a.csv", "broken.csv:3: a quote"),
    ],
)
def test_a_refused_run_changes_no_file(project, paths, output, cause):
    for name in ("in/a.csv", "a.csv", "b.jsonl"):
        project.write(name, "text\nkim@example.com\n")
    project.write("broken.csv", 'text\nfine\n"open\n')
    Path("link.csv").symlink_to("in/a.csv")
    os.mkfifo("pipe")
    manager = project.manager()
    before = {name: Path(name).read_bytes() for name in listing()}
    with pytest.raises(InputError, match=cause):
        run_files(manager, paths, field="text", output=output)
    assert {name: Path(name).read_bytes() for name in listing()} == before


def test_the_output_appears_only_when_whole(project, data_set):
    manager = project.manager(data_set)
    out = project.write("out.jsonl", "old")
    out.chmod(0o600)

    def interrupt(item):
        if item.line == 1502:
            assert out.read_text() == "old"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_files(manager, "in.jsonl", field="text", output=out, workers=2, on_item=interrupt)
    assert (out.read_text(), list(Path().glob(".*"))) == ("old", [])
    shares = []
    run_files(manager, "in.jsonl", field="text", output=out, on_progress=shares.append)
    assert (len(out.read_text().splitlines()), out.stat().st_mode & 0o777) == (1200, 0o600)
    assert shares == sorted(shares)
    assert shares[0] < 0.01 < 0.99 < shares[-1]


def test_every_item_is_told_but_only_the_first_are_kept(project):
    project.write("in.jsonl", '{"text": "kim@example.com"}\n' + "[]\n" * 1200)
    told = []
    _, report = run(project.manager(), "in.jsonl", on_item=told.append)
    assert [item.line for item in told] == list(range(1, 1202))
    assert (report.withheld, report.total, report.findings) == (told[1:1001], 1201, {"email": 1})


def test_nothing_is_written_if_nothing_passed(project, secret):
    project.write("a.txt", secret)
    report = run_files(project.manager(), "a.txt", output="out.txt")
    assert (report.passed, report.written, Path("out.txt").exists()) == (False, False, False)


def test_a_plugin_that_did_not_load_stops_a_table_at_once(project, data_set):
    project.write("plugins/bad.py", "import not_there")
    with pytest.raises(PluginError, match="not_there"):
        run(project.manager(data_set), "in.jsonl")


def test_a_pool_gives_the_local_output_even_if_a_worker_is_killed(project, data_set):
    manager = project.manager(data_set + "[plugins.settings.length]\nmax_length = 12")
    local, expected = run(manager, "in.jsonl")
    assert '"see <ticket>"' in local
    fuse = project.write("fuse")
    pooled, report = run(manager, "in.jsonl", workers=2)
    assert (pooled, report.counts, fuse.exists()) == (local, expected.counts, False)
    starts = Path("starts").read_text().splitlines()
    workers = [int(line.split()[0]) for line in starts if int(line.split()[0]) != os.getpid()]
    assert len(workers) == len(set(workers)) == 3
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_record_that_kills_every_worker_ends_the_run(project, data_set):
    project.write("poison")
    with pytest.raises(PluginError, match=r"(?s)keep dying.*SIGKILL.*isolate"):
        run_files(project.manager(data_set), "in.jsonl", field="text", output="out", workers=2)
    assert not Path("out").exists()


def test_a_process_that_a_plugin_forked_does_not_hide_a_workers_death(project):
    project.write(
        "forks.py",
        """
        import os, pathlib, time
        from hookwright import ValidationResult, hookimpl

        @hookimpl
        def validate(text):
            if not os.path.exists("child"):
                if child := os.fork():
                    pathlib.Path("child").write_text(str(child))
                else:
                    time.sleep(30)
                    pathlib.Path("waited").touch()
                os._exit(1)
            return ValidationResult(validator="forks", passed=True)
        """,
    )
    project.write("in.jsonl", '{"text": "a"}')
    _, report = run(project.manager('[plugins]\nload = ["forks.py"]'), "in.jsonl", workers=2)
    assert report.passed and not Path("waited").exists()
    os.kill(int(Path("child").read_text()), 9)


def test_a_pool_that_would_lack_a_plugin_is_refused(project, data_set):
    class Mine:
        @hookimpl
        def detectors(self):
            return []

    manager = project.manager(data_set)
    manager.register(Mine(), "mine")
    with pytest.raises(PluginError, match="It lacks: mine"):
        run(manager, "in.jsonl", workers=2)


def test_verdicts_cross_from_workers_whatever_a_plugin_hangs_on_them(project):
    project.write(
        "odd.py",
        """
        from hookwright import ValidationResult, hookimpl

        @hookimpl
        def validate(text):
            class Mine(ValidationResult): ...
            return Mine(validator="odd", passed=False, details="no", metadata={"f": lambda: 0})
        """,
    )
    project.write("in.jsonl", '{"text": "a"}')
    _, report = run(project.manager('[plugins]\nload = ["odd.py"]'), "in.jsonl", workers=2)
    assert report.withheld[0].report.validations[0].details == "no"


def test_work_in_flight_is_bounded():
    executor = InProcess(None)
    executor.backlog = 4
    numbers = iter(range(100_000))
    tasks = (lambda _, batch=batch: batch for batch in batches(numbers, lambda number: 1))
    results = []
    for batch in in_order(executor, tasks):
        assert 100_000 - length_hint(numbers) - len(results) <= 10_000
        results += batch
    assert results == list(range(100_000))
