"""A problem as reports give it."""

from __future__ import annotations

from hookwright.host.errors import PluginError
from hookwright.host.problems import shorten
from hookwright.host.schema import Data


class Fault(Data):
    place: str = ""
    cause: str
    fix: str = ""

    @classmethod
    def all_in(cls, error: PluginError) -> list[Fault]:
        found = [cls(place=shorten(p.place), cause=p.cause, fix=p.fix) for p in error.problems]
        return found or [cls(cause=str(error))]

    def headline(self, plugin: str = "") -> str:
        who = f"{plugin} ({self.place})" if plugin and self.place else plugin or self.place
        return f"{who}: {self.cause}" if who else self.cause
