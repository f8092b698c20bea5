"""What mypy makes of `manager.hook`. Each comment is a part of what it must say of that line."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = """\
from hookwright import PluginManager, TextResult

async def use(manager: PluginManager, past: TextResult) -> None:
    hook = manager.hook
    await hook.valdate(text="a", result=past)  # has no attribute "valdate"
    await hook.validate(txt="a", result=past)  # Unexpected keyword argument "txt"
    await hook.validate(text="a")  # Missing named argument "result"
    await hook.validate(text=1, result=past)  # incompatible type "int"; expected "str"
    await hook.validate.outcomes(text="a", result="b")  # expected "TextResult"
    hook.critique(text="a", result=past)  # Are you missing an await?
    reveal_type(await hook.critique(text="a", result=past))  # "list[CritiqueResult]"
    reveal_type(hook.tag_batch(responses=[]))  # "list[list[dict[str, float]]]"
    outcomes = await hook.validate.outcomes(text="a", result=past)
    reveal_type(outcomes[0].value)  # "ValidationResult | None"
"""


def test_mypy_catches_wrong_calls_and_infers_results(tmp_path):
    file = tmp_path / "use.py"
    file.write_text(SOURCE)
    cache = tmp_path / "cache"
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--follow-imports=silent",
        f"--cache-dir={cache}",
        file,
    ]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    said = {}
    for number, message in re.findall(r"use\.py:(\d+): (.*)", output):
        said[int(number)] = said.get(int(number), "") + re.sub(r"(\w+\.)+(?=\w)", "", message)
    lines = enumerate(SOURCE.splitlines(), 1)
    expected = {number: line.partition("# ")[2] for number, line in lines if "# " in line}
    assert said.keys() == expected.keys(), output
    assert all(part in said[number] for number, part in expected.items()), output
