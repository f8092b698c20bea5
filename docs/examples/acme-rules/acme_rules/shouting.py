from hookwright import PluginMetadata, PluginType, ValidationResult, ValidatorPlugin


class NoShouting(ValidatorPlugin):
    metadata = PluginMetadata(
        name="no_shouting",
        version="1.0.0",
        author="ACME",
        description="Refuses text that is all capitals.",
        plugin_type=PluginType.VALIDATOR,
    )

    async def validate(self, text, result):
        shouts = text.isupper()
        details = "Use lower case too." if shouts else ""
        return ValidationResult(validator=self.name, passed=not shouts, details=details)
