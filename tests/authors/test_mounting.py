import json
import subprocess
import sys

import pytest

APPLICATION = """
import argparse, sys
import click, pluggy
from hookwright import Host, plugins_command

class Specs:
    @pluggy.HookspecMarker("shop")
    def price(self, item) -> int: ...
    @pluggy.HookspecMarker("shop")
    def ship(self, order): ...

plugins = plugins_command(lambda: Host("shop", Specs), samples={"price": {"item": "pear"}})

if sys.argv.pop(1) == "click":
    click.Group(commands=[plugins])()
else:
    parser = argparse.ArgumentParser()
    parser.add_subparsers(dest="command").add_parser("plugins", add_help=False)
    arguments, rest = parser.parse_known_args()
    plugins.main(rest, prog_name="shop plugins")
"""
PLUGIN = """
import os, pluggy
print("noise")
@pluggy.HookimplMarker("shop")
def price(item): return {}
@pluggy.HookimplMarker("shop")
def ship(order): ...
"""


@pytest.fixture(params=["click", "argparse"])
def shop(request, project):
    project.write("shop.py", APPLICATION)
    modules = {"fair": PLUGIN.format("len(item)"), "crashy": PLUGIN.format("os._exit(4)")}
    project.install("prices", "[shop]\nfair = fair\ncrashy = crashy", modules)
    command = [sys.executable, "shop.py", request.param, "plugins"]
    return lambda *rest: subprocess.run([*command, *rest], capture_output=True, text=True)


def test_list_and_info(shop):
    survey = json.loads(shop("list", "--format", "json").stdout)
    assert survey["call_order"]["price"] == ["crashy", "fair"]
    assert "entry point fair in prices 1.0" in shop("info", "fair").stdout
    assert shop("info", "fiar").returncode == 2


def test_check(shop):
    done = shop("check")
    assert done.returncode == 1
    assert "crashy.py:3: `price` ended the process with exit code 4" in " ".join(
        done.stdout.split()
    )
    done = shop("check", "fair")
    assert done.returncode == 0
    assert "`ship` was not tried: there is no sample for `order`" in done.stdout
