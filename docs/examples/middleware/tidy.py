"""Middleware for a sync hook and an async one."""

import asyncio
from pathlib import Path

from hookwright import PluginMetadata, PluginType, hookimpl


class Tidy:
    metadata = PluginMetadata(
        name="tidy",
        version="1.0",
        author="The hookwright project",
        description="Rounds every tag, and writes every failed validation to a file.",
        plugin_type=PluginType.MIDDLEWARE,
    )

    @hookimpl(wrapper=True)
    def tag_batch(self):
        results = yield
        return [[{k: round(v, 2) for k, v in row.items()} for row in rows] for rows in results]

    @hookimpl(wrapper=True)
    async def validate(self):
        verdicts = yield
        failed = [verdict.validator for verdict in verdicts if not verdict.passed]
        await asyncio.to_thread(note, failed)


def note(names):
    with Path("failed.log").open("a", encoding="utf-8") as log:
        log.writelines(f"{name}\n" for name in names)
