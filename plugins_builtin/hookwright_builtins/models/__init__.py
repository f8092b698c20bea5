"""Model providers, and a critic that asks a model."""

BUILTINS = {
    "openai": ("hookwright_builtins.models.server", "models", True),
    "transformers": ("hookwright_builtins.models.local", "models", True),
    "rubric": ("hookwright_builtins.models.rubric:RubricCritic", "critique", False),
}
