"""Validators and the readability critic. Each is off until the config names it."""

BUILTINS = {
    "length": (f"{__name__}.length:Length", "validate", False),
    "required_terms": (f"{__name__}.terms:RequiredTerms", "validate", False),
    "forbidden_terms": (f"{__name__}.terms:ForbiddenTerms", "validate", False),
    "pattern": (f"{__name__}.pattern:Pattern", "validate", False),
    "json_schema": (f"{__name__}.json_schema:JsonSchema", "validate", False),
    "readability": (f"{__name__}.readability:Readability", "critique", False),
}
