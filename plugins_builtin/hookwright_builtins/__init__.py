"""The built-in plugins. They use only the names that any other plugin can import."""

from hookwright_builtins import detectors, guarding, models, suite, taggers, validators

# Each name has a reference, its hooks, and whether it is on by default. Listing imports none.
BUILTINS = {
    name: entry
    for area in (detectors, guarding, validators, taggers, models, suite)
    for name, entry in area.BUILTINS.items()
}
