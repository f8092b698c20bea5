"""`hookwright recommend`."""

from __future__ import annotations

import re
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from textwrap import indent
from typing import TYPE_CHECKING

import click

from hookwright.cli.common import emit, emit_json, format_option, say, with_manager
from hookwright.host.errors import ConfigError, InputError

if TYPE_CHECKING:
    from hookwright.manager import PluginManager

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _start_of(context: click.Context, option: click.Parameter, period: str) -> datetime:
    if not (match := re.fullmatch(r"(\d{1,5}) ?([mhdw])", period.strip().lower())):
        raise click.BadParameter("give a number and m, h, d or w, such as 7d.")
    return datetime.now(UTC) - timedelta(**{_UNITS[match[2]]: int(match[1])})


@click.command("recommend")
@click.option(
    "--since", default="7d", show_default=True, callback=_start_of, help="How far back to read."
)
@format_option
@with_manager
def command(manager: PluginManager, since: datetime, as_json: bool) -> None:
    """Suggest config changes from the audit log."""
    from hookwright.guardrail.advice import advise
    from hookwright.guardrail.traffic import read_traffic

    path = manager.config.guardrail.audit_log
    if path is None:
        raise ConfigError(
            "There is no audit log to read. Add this to the config, and scan some text:\n"
            '[guardrail]\naudit_log = "audit.jsonl"'
        )
    traffic = read_traffic(path, since)
    if skipped := traffic.unreadable:
        problem = f"{path}:{skipped[0]}: not an audit entry ({len(skipped)} such in all)."
        if not traffic.scans:
            raise InputError(problem)
        say(f"warning: {problem}")
    advice = advise(manager, traffic)
    findings = traffic.sightings.total()
    if as_json:
        totals = {"scans": traffic.scans, "findings": findings, "unreadable": len(skipped)}
        emit_json({"version": 1, **totals, "advice": [asdict(each) for each in advice]})
        return
    emit(f"Since {since:%Y-%m-%d %H:%M} UTC: scans {traffic.scans}, findings {findings}.")
    for each in advice:
        emit(f"\n{each.message}\n{indent(each.lines, '    ')}")
    if not advice:
        emit("Nothing to suggest.")
