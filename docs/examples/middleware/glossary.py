"""A tool: it implements no hook, and serves the plugins that depend on it."""

from pydantic import BaseModel

from hookwright import PluginMetadata, PluginType


class GlossarySettings(BaseModel):
    prefer: dict[str, str]


class Glossary:
    metadata = PluginMetadata(
        name="glossary",
        version="1.0",
        author="The hookwright project",
        description="Knows the words to avoid, and what to write instead.",
        plugin_type=PluginType.TOOL,
    )
    settings: GlossarySettings

    def replacements(self, text: str) -> dict[str, str]:
        words = text.lower().split()
        return {word: better for word, better in self.settings.prefer.items() if word in words}
