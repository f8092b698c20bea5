"""A validator that reaches the glossary through its context."""

from hookwright import Context, PluginMetadata, PluginType, ValidationResult, hookimpl


class HouseStyle:
    metadata = PluginMetadata(
        name="house_style",
        version="1.0",
        author="The hookwright project",
        description="Refuses the words that the glossary advises against.",
        plugin_type=PluginType.VALIDATOR,
        dependencies=["glossary"],
    )

    def init(self, ctx: Context) -> None:
        self.glossary = ctx.tool("glossary")

    @hookimpl
    def validate(self, text: str) -> ValidationResult:
        found = self.glossary.replacements(text)
        advice = " ".join(f"Write `{better}` for `{word}`." for word, better in found.items())
        return ValidationResult(validator="house_style", passed=not found, details=advice)
