"""Thirty-two ordinary ways for a plugin, or its surroundings, to go wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import dedent, indent

IMPORTS = """\
import asyncio, ctypes, os, sys, time
from hookwright import PluginMetadata, ValidationResult, ValidatorPlugin, hookimpl
"""
PASS = "ValidationResult(validator='subject', passed=True)"


def hook(body=f"return {PASS}", head="async def validate(text, result)", before=""):
    return f"{dedent(before)}\n{IMPORTS}@hookimpl\n{head}:\n{indent(dedent(body), '    ')}\n"


def validator(members="", name="subject", **metadata):
    return f"""{IMPORTS}
class Subject(ValidatorPlugin):
    metadata = PluginMetadata(
        name={name!r}, version="1.0", author="", description="", plugin_type="validator",
        **{metadata!r})
    async def validate(self, text, result):
        return {PASS}
{indent(dedent(members), "    ")}
"""


@dataclass
class Fault:
    row: int
    what: str
    source: str | None  # Of the plugin called `subject`.
    says: tuple[str, ...] = ()  # What the user must be told.
    verdict: str = "fails"  # Or "works", or "config" for a refusal at start.
    files: dict[str, str] = field(default_factory=dict)
    config: str = ""
    arrange: Callable | None = None
    needs_worker: bool = False
    timeout: float = 60


def installed(source):
    return lambda project: project.install(
        "acme-rules", "[hookwright]\nsubject = acme_rules", {"acme_rules": source}
    )


def with_broken_neighbour(file, content):
    def arrange(project):
        installed(hook())(project)
        (project.install("bystander", "") / file).write_bytes(content)

    return arrange


def twice_on_the_path(project):
    installed(hook("raise RuntimeError('the shadowed copy ran')"))(project)
    entry = "[hookwright]\nsubject = acme_rules\n[hookwright.validate]\nsubject = acme_rules"
    project.install("acme-rules", entry, {"acme_rules": hook()}, version="2.0", site="first")


POSTPONED = "from __future__ import annotations\n"
FAULTS = [
    Fault(1, "syntax error", "x = 1\ndef broken(:\n", ("subject.py:2", "SyntaxError")),
    Fault(
        2,
        "missing import",
        None,
        ("acme_rules.py:2", "acme-rules 1.0", "`absent_library`"),
        arrange=installed("x = 1\nimport absent_library\n"),
    ),
    Fault(3, "sys.exit", "import sys\nsys.exit(0)\n", ("subject.py:2", "sys.exit(0)")),
    Fault(3, "sys.exit in a hook", hook("sys.exit(0)"), ("sys.exit(0)",)),
    Fault(
        4,
        "hang at import",
        "import time\ntime.sleep(600)\n",
        ("importing it timed out",),
        needs_worker=True,
        timeout=2,
    ),
    Fault(5, "assert at import", "assert 1 == 2, 'no luck'\n", ("subject.py:1", "no luck")),
    Fault(
        6,
        "initialize raises",
        validator("""
            def _on_initialize(self): raise OSError("no disk")
            def _on_cleanup(self): print("released", file=sys.stderr)
        """),
        ("no disk", "released", "needs `subject`, which failed"),
        files={"child.py": validator(name="child", dependencies=["subject"])},
    ),
    Fault(
        6,
        "activate raises",
        validator("def _on_activate(self): raise OSError('no port')"),
        ("activate raised OSError: no port",),
    ),
    Fault(7, "hook raises", hook("return 1 / 0"), ("subject.py:5", "ZeroDivisionError")),
    Fault(8, "wrong return", hook("return True"), ("returned bool; expected ValidationResult",)),
    Fault(8, "no return", hook("pass"), ("returned None; expected ValidationResult",)),
    Fault(
        8,
        "wrong item",
        hook("return [('a', 'custom.a', 'aaa'), 42]", "def detectors()"),
        ("at index 1", "int is no detector"),
    ),
    Fault(9, "async for sync", hook("return []", "async def detectors()"), ("is async",)),
    Fault(10, "sync for async", hook(head="def validate(text)"), verdict="works"),
    Fault(11, "async hook hangs", hook("await asyncio.sleep(600)"), ("timed out",), timeout=2),
    Fault(
        11,
        "blocking hook hangs",
        hook("sum(range(10**13))"),
        ("timed out",),
        needs_worker=True,
        timeout=2,
    ),
    Fault(12, "os._exit", hook("os._exit(7)"), ("exit code 7",), needs_worker=True),
    Fault(13, "segfault", hook("ctypes.string_at(0)"), ("SIGSEGV",), needs_worker=True),
    Fault(
        14,
        "print",
        hook(f"os.write(1, b'from C'); return {PASS}", before="print('at import')"),
        ("at import", "from C"),
        verdict="works",
    ),
    Fault(
        15,
        "one name twice",
        validator(),
        ("subject.py", "rival.py", "disable"),
        files={"rival.py": validator()},
    ),
    Fault(
        16,
        "misspelt export",
        "def safeai_detector():\n    return []\n",
        ("subject.py:1", "Did you mean `safeai_detectors`?"),
        files={"__init__.py": "", "helper.py": "LIMIT = 3\n"},
    ),
    Fault(16, "misspelt hook", hook(head="def critque(text)"), ("Did you mean `critique`?",)),
    Fault(16, "nothing in it", None, ("contributes nothing",), arrange=installed("x = 1\n")),
    Fault(17, "unknown argument", hook(head="def validate(body)"), ("`body`", "`text`, `result`")),
    Fault(
        18,
        "cycle",
        validator(dependencies=["other"]),
        ("subject -> other -> subject",),
        files={"tail.py": validator(name="other", dependencies=["subject"])},
    ),
    Fault(19, "missing dependency", validator(dependencies=["gone"]), ("subject -> gone",)),
    Fault(20, "host version", validator(host_version=">=99"), (">=99", "hookwright 0.")),
    Fault(20, "Python version", validator(python_version="<3"), ("<3", "this is Python 3.")),
    Fault(
        21,
        "a stranger's entry_points.txt",
        None,
        ("bystander", "malformed entry_points.txt"),
        verdict="works",
        arrange=with_broken_neighbour("entry_points.txt", b"[console_scripts]\nno equals sign\n"),
    ),
    Fault(
        22,
        "mutates its input",
        hook(f"result.final_text = ''; result.metadata['seen'].append(1); return {PASS}"),
        verdict="works",
    ),
    Fault(
        23,
        "cleanup raises",
        validator("def _on_cleanup(self): raise OSError('stuck')"),
        ("subject", "cleanup raised OSError: stuck", "healthy cleaned up"),
        verdict="works",
    ),
    Fault(
        24,
        "misspelt key",
        hook(),
        ("Did you mean `timeout`?",),
        verdict="config",
        config="timeuot = 3",
    ),
    Fault(
        24,
        "misspelt setting",
        validator(default_config={"min_words": 3}),
        ("subject", "Did you mean `min_words`?"),
        verdict="config",
        config="settings.subject.min_word = 1",
    ),
    Fault(25, "one stem twice", hook(), verdict="works", files={"more/subject.py": hook()}),
    Fault(
        26,
        "a file called json.py",
        hook(f"import json; json.dumps(1); return {PASS}"),
        verdict="works",
        files={"json.py": hook(f"import json; json.dumps(1); return {PASS}")},
    ),
    Fault(
        27,
        "dataclass, postponed annotations",
        hook(before=f"{POSTPONED}import dataclasses\n@dataclasses.dataclass\nclass A:\n  x: int"),
        verdict="works",
    ),
    Fault(
        28,
        "pydantic, postponed annotations",
        hook(
            f"Outer(inner={{'x': 1}}); return {PASS}",
            before=f"{POSTPONED}from pydantic import BaseModel\n"
            "class Outer(BaseModel):\n  inner: Inner\nclass Inner(BaseModel):\n  x: int",
        ),
        verdict="works",
    ),
    Fault(
        29,
        "imports its sibling",
        hook(before="from . import helper"),
        verdict="works",
        files={"helper.py": "LIMIT = 3\n"},
    ),
    Fault(
        29,
        "imports its sibling bare",
        hook(before="import helper"),
        ("from . import helper",),
        files={"helper.py": "LIMIT = 3\n"},
    ),
    Fault(30, "installed twice", None, verdict="works", arrange=twice_on_the_path),
    Fault(
        31,
        "a stranger's METADATA",
        None,
        verdict="works",
        arrange=with_broken_neighbour("METADATA", b"\xff\xfe\0"),
    ),
    Fault(32, "another working directory", hook(f"os.chdir('/'); return {PASS}"), verdict="works"),
]
