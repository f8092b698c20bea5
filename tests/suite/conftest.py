import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

import pytest

from hookwright import PluginManager, run_suite


@pytest.fixture(scope="session")
def manager():
    with PluginManager({"plugins": {"enabled": False}}) as manager:
        yield manager


@pytest.fixture
def run(manager, project):
    """`run_suite` in an empty folder, with an agent that echoes and no storage by default."""

    def run(cases, manager=manager, **options):
        return run_suite(cases, manager, **{"agent": str, "storage": False} | options)

    return run


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture(scope="session")
def postgres():
    """The URL, short of a database's name, of a throwaway cluster on loopback."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    assert any(found), "PostgreSQL's programs are missing: apt-get install postgresql"
    programs = Path(next(filter(None, found))).parent
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    password = uuid4().hex
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        call("initdb", "-Utester", "--pwfile=password", "-Ascram-sha-256", "-EUTF8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k ''"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql://tester:{password}@127.0.0.1:{port}"
        finally:
            call("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/runs.db"
    import psycopg

    server, name = request.getfixturevalue("postgres"), f"test_{uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"
