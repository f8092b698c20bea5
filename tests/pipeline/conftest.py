import json
import os
import random
import string
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def secret():
    """A dummy token, which the default policy blocks."""
    return "ghp_" + "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture
def data_set(project, secret):
    """Writes in.jsonl, with every kind of record, and the file plugin that finds its tickets.

    While a file named `fuse` lies beside the data, the record `boom` kills its worker and takes
    the fuse with it. A file named `poison` does so every time.
    """
    project.write("plugins/shapes.py", r'TICKET = r"\bT-\d{4}\b"')
    project.write(
        "plugins/tickets.py",
        f"""
        import os
        import signal
        from pathlib import Path

        from hookwright import PatternDetector, hookimpl

        from . import shapes

        HOME = Path({str(project.root)!r})

        class Bomb:
            def detect(self, text):
                if text == "boom" and os.getpid() != {os.getpid()}:
                    if (HOME / "fuse").exists() or (HOME / "poison").exists():
                        (HOME / "fuse").unlink(missing_ok=True)
                        os.kill(os.getpid(), signal.SIGKILL)
                return []

        @hookimpl
        def detectors():
            with (HOME / "starts").open("a") as log:
                print(os.getpid(), __file__, file=log)
            return [PatternDetector("ticket", "internal", shapes.TICKET), Bomb()]
        """,
    )
    texts = ["plain é", "mail kim@example.com", "see T-1234", f"key {secret}", None]
    records = [{"id": n, "text": "boom" if n == 1000 else texts[n % 5]} for n in range(2000)]
    Path("in.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return '[plugins]\nplugin_files = ["plugins/*.py"]\n'
