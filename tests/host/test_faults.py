import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from host.fault_table import FAULTS, hook

HEALTHY = """
    import sys
    from hookwright import ValidationResult, hookimpl

    @hookimpl
    async def validate(text, result):
        untouched = result.final_text == text and result.metadata == {"seen": []}
        return ValidationResult(validator="healthy", passed=untouched)

    def on_unload():
        print("healthy cleaned up", file=sys.stderr)
"""

# An application, in a process of its own so that no fault can reach the tests.
APPLICATION = """
import asyncio, json, sys
from hookwright import ConfigError, PluginError, PluginManager, TextResult

try:
    manager = PluginManager.from_config(sys.argv[1])
except ConfigError as error:
    sys.exit(f"refused: {error}")
result = TextResult(original_text="hi", final_text="hi", metadata={"seen": []})
outcomes = asyncio.run(manager.hook.validate.outcomes(text="hi", result=result))
outcomes += [each for each in manager.hook.detectors.outcomes() if each.error]
assert result.final_text == "hi" and result.metadata == {"seen": []}
try:
    manager.close()
except PluginError as error:
    print(error, file=sys.stderr)
with open(sys.argv[2], "w") as file:
    json.dump([(o.plugin, o.error and str(o.error), o.error or o.value.passed) for o in outcomes],
              file, default=bool)
"""


def lay_out(project, fault, isolated, healthy_first):
    project.write("plugins/subject.py", fault.source or "")
    if fault.source is None:
        (project.root / "plugins/subject.py").unlink()
        project.write("plugins/_empty.py")
    for name, source in fault.files.items():
        project.write(f"plugins/{name}", source)
    if fault.arrange:
        fault.arrange(project)
    if healthy_first:
        project.write("healthy.py", HEALTHY)
    else:
        project.install(
            "zz-healthy", "[hookwright]\nzz_healthy = healthy", {"healthy": HEALTHY}, site="own"
        )
    subject = "plugins/subject.py" if fault.source else "subject"
    config = f"""
        [plugins]
        load = {["healthy.py"] if healthy_first else []}
        plugin_files = ["plugins/**/*.py"]
        isolate = {[subject] if isolated else []}
        timeout = {fault.timeout}
        {fault.config}
    """
    return project.write("hookwright.toml", config)


@pytest.mark.parametrize("healthy_first", [True, False], ids=["healthy first", "healthy last"])
@pytest.mark.parametrize(
    ("fault", "isolated"),
    [
        pytest.param(fault, isolated, id=f"{fault.row} {fault.what}{', isolated' * isolated}")
        for fault in FAULTS
        for isolated in (False, True)
        if isolated or not fault.needs_worker
    ],
)
def test_fault(project, tmp_path_factory, fault, isolated, healthy_first):
    config = lay_out(project, fault, isolated, healthy_first)
    report = project.root / "report.json"
    done = subprocess.run(
        [sys.executable, "-c", APPLICATION, config, report],
        cwd=tmp_path_factory.mktemp("elsewhere"),
        capture_output=True,
        text=True,
        timeout=120,
    )
    if fault.verdict == "config":
        assert done.stderr.startswith("refused: ") or "\nrefused: " in done.stderr
        assert [words for words in fault.says if words not in done.stderr] == []
        return
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(report.read_text())
    healthy = [answer for name, *answer in outcomes if name.endswith("healthy")]
    subject = [error for name, error, _ in outcomes if name.endswith("subject")]
    assert healthy == [[None, True]]
    if fault.verdict == "works":
        assert subject == [None] * (1 + ("more/subject.py" in fault.files))
        assert not any(error for _, error, _ in outcomes)
    else:
        assert subject
        assert all(error.startswith("subject (") for error in subject)
    told = "\n".join([done.stdout, done.stderr, *(error or "" for _, error, _ in outcomes)])
    assert [words for words in fault.says if words not in told] == [], told


@pytest.mark.parametrize("isolate", [[], ["subject"]])
def test_prints_leave_the_command_lines_stdout_alone(project, isolate):
    project.write("subject.py", next(fault.source for fault in FAULTS if fault.row == 14))
    project.write("hookwright.toml", f"[plugins]\nload = ['subject.py']\nisolate = {isolate}")
    done = project.cli("run", input="plain text\n")
    assert (done.returncode, done.stdout) == (0, "plain text\n")
    assert "at import" in done.stderr
    assert "from C" in done.stderr


def test_a_slow_import_in_process_is_named_while_it_lasts(project, caplog):
    project.write("slow.py", hook(before="import time\ntime.sleep(1)"))
    manager = project.manager("[plugins]\nload = ['slow.py']\ntimeout = 0.1")
    assert "slow (reference slow.py): still waiting" in caplog.text
    assert manager.failures == []


def test_the_table_in_the_docs_has_every_row():
    page = (Path(__file__).parents[2] / "docs/failures.md").read_text()
    documented = re.findall(r"\d+", " ".join(re.findall(r"^\| ([\d, ]+) \|", page, re.MULTILINE)))
    assert (
        sorted(map(int, documented)) == sorted({fault.row for fault in FAULTS}) == [*range(1, 33)]
    )
