"""The base of our pydantic models."""

from contextlib import suppress

from pydantic import BaseModel, ConfigDict, TypeAdapter

# pydantic scans every installed package when it builds its first validator, and that one scan
# raises if any has a malformed entry_points.txt. Spend it here; discovery names the package.
with suppress(Exception):
    TypeAdapter(int)


class Data(BaseModel):
    """A model that refuses unknown fields, and costs no build time until it is first used."""

    model_config = ConfigDict(
        defer_build=True, extra="forbid", hide_input_in_errors=True, validate_assignment=True
    )
