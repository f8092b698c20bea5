import json

from hookwright import Guardrail

CONFIG = '[plugins]\nplugin_files = ["plugins/*.py"]\n[guardrail]\naudit_log = "audit.jsonl"\n'
DETECTOR = """
import time

class Mine:
    def detect(self, text):
        %s
        return []

def safeai_detectors():
    return [Mine()]
"""


def advice(project, *arguments):
    done = project.cli("recommend", "--format", "json", *arguments)
    assert done.returncode == 0, done.stderr
    return {(each["kind"], each["subject"]): each for each in json.loads(done.stdout)["advice"]}


def test_from_traffic_to_lines_that_work(project):
    project.write("plugins/idle.py", DETECTOR % "pass")
    project.write("plugins/shaky.py", DETECTOR % "assert text != 'boom'")
    project.write("plugins/slow.py", DETECTOR % "time.sleep(1.2 * (text == 'boom'))")
    guardrail = Guardrail(project.manager(CONFIG))
    for text in ["hello"] * 100 + ["boom", "pay with 4242 4242 4242 4242"]:
        guardrail.scan(text)
    guardrail.scan_data({"to": "kim@example.com"}, boundary="action", tool="send")
    list(guardrail.stream(["kim@exa", "mple.com"]))
    log = (project.root / "audit.jsonl").read_text()
    assert log.count("\n") == 104
    assert not any(word in log for word in ("hello", "boom", "4242 4242", "kim@"))

    found = advice(project)
    assert set(found) >= {
        ("failing", "shaky"),
        ("slow", "slow"),
        ("unused", "idle, slow"),
        ("template", "pci_dss"),
        ("no_rule", "email"),
    }
    assert {subject for kind, subject in found if kind == "template"} == {"pci_dss"}
    assert ("no_rule", "credit_card") not in found  # Its rule would undo the template.
    lines = found["template", "pci_dss"]["lines"], CONFIG, found["no_rule", "email"]["lines"]
    project.write("hookwright.toml", "\n".join(lines))
    assert not {"template", "no_rule"} & {kind for kind, _ in advice(project)}


def test_unused_plugins_make_one_list_that_spares_detectors_of_secrets(project):
    for name, tag in {"one": "internal.a", "two": "internal.b", "keys": "secret.acme"}.items():
        source = f"def safeai_detectors(): return [('{name}', '{tag}', 'ACME')]"
        project.write(f"plugins/{name}.py", source)
    guardrail = Guardrail(project.manager(CONFIG))
    for _ in range(100):
        guardrail.scan("hello")
    [unused] = advice(project).values()
    assert unused["lines"] == '[plugins]\ndisable = ["one", "two"]'


def test_old_damaged_and_newer_entries(project):
    Guardrail(project.manager('guardrail.audit_log = "log"')).scan("kim@example.com")
    entry = json.loads((project.root / "log").read_text())
    old = entry | {"time": "2001-01-01T00:00:00+00:00"}
    project.write("log", f'{json.dumps(old)}\n{{"ver\n{json.dumps(entry)}\n')
    done = project.cli("recommend", "--since", "2h")
    assert "scans 1, findings 1" in done.stdout and "log:2" in done.stderr
    project.write("log", json.dumps(entry | {"version": 2}))
    done = project.cli("recommend")
    assert done.returncode == 2 and "version 2" in done.stderr


def test_without_a_log_it_says_how_to_start_one(project):
    done = project.cli("recommend")
    assert done.returncode == 2 and "audit_log = " in done.stderr
