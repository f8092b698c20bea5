"""Policy templates, and the adapter that guards tools."""

BUILTINS = {
    "templates": ("hookwright_builtins.guarding.templates:Templates", "policy_templates", True),
    "tools": ("hookwright_builtins.guarding.tools:Tools", "adapters", True),
}
