import json
import os
import socket
from pathlib import Path

import pytest

from hookwright import InputError, PluginError, run_files

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    )


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


def run(manager, output="out.jsonl", **options):
    report = run_files(manager, "in.jsonl", field="text", output=output, **options)
    return Path(output).read_bytes(), report.counts, [item.line for item in report.withheld]


def test_workers_get_the_plugins_files_and_give_the_local_output(scheduler, project, data_set):
    project.write("conf/any.json", json.dumps({"type": "array"}))
    project.write("other/[x]/short.py", "from .limits.rule import Short")
    project.write("other/[x]/limits/__init__.py")
    project.write(
        "other/[x]/limits/rule.py",
        """
        from hookwright import ConfigPath, Data, ValidationResult, hookimpl

        class Settings(Data):
            file: ConfigPath

        class Short:
            settings: Settings

            @hookimpl
            def validate(self, text):
                passed = len(text) < len(self.settings.file.read_text()) - 5
                return ValidationResult(validator="short", passed=passed)
        """,
    )
    manager = project.manager(
        f'{data_set}load = ["short = {project.root}/other/[x]/short.py:Short"]\n'
        '[plugins.settings.short]\nfile = "conf/any.json"'
    )
    local = run(manager)
    assert local[1]["invalid"] == 800
    assert run(manager, scheduler=scheduler) == local
    starts = [line.split(" ", 1) for line in Path("starts").read_text().splitlines()]
    copies = [Path(file) for pid, file in starts if int(pid) != os.getpid()]
    assert len(copies) == 2  # once for each worker
    assert not any(copy.is_relative_to(project.root) or copy.exists() for copy in copies)


def test_a_worker_with_other_plugins_is_refused(scheduler, project, data_set):
    source = "from hookwright import hookimpl\n@hookimpl\ndef detectors(): return []"
    project.install("acme", "[hookwright.detectors]\nacme = acme", {"acme": source}, version="2.0")
    with pytest.raises(PluginError, match=r"(?s)is refused.*It lacks: acme 2\.0"):
        run(project.manager(data_set), scheduler=scheduler)
    assert not Path("out.jsonl").exists()


def test_a_worker_killed_midway_changes_nothing(scheduler, project, data_set):
    manager = project.manager(data_set)
    local = run(manager)
    fuse = project.write("fuse")
    assert run(manager, scheduler=scheduler) == local
    assert not fuse.exists()


def test_a_worker_without_hookwright_is_refused(project, data_set):
    def uninstall():
        import sys

        sys.modules["hookwright"] = sys.modules["hookwright.pipeline.cluster"] = None

    with local_cluster(1) as cluster, distributed.Client(cluster) as client:
        client.run(uninstall)
        with pytest.raises(PluginError, match="Install the same version of hookwright"):
            run(project.manager(data_set), scheduler=cluster.scheduler_address)


def test_a_cluster_without_workers_does_not_hang_the_run(project, data_set, monkeypatch):
    monkeypatch.setattr("hookwright.pipeline.cluster.SECONDS_WITHOUT_WORKERS", 0.2)
    with local_cluster(0) as cluster, pytest.raises(PluginError, match="no workers"):
        run(project.manager(data_set), scheduler=cluster.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(project, data_set, monkeypatch):
    monkeypatch.setattr("hookwright.pipeline.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
            run(project.manager(data_set), scheduler=address)
