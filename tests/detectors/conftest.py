import pytest

from hookwright import Guardrail, PluginManager


@pytest.fixture(scope="session")
def guardrail():
    with PluginManager({"plugins": {"auto_discover": False}}) as manager:
        yield Guardrail(manager)


@pytest.fixture(scope="session")
def found(guardrail):
    """What all the default detectors together find in a text, as (detector, value) pairs."""
    return lambda text: [(f.detector, text[f.start : f.end]) for f in guardrail.scan(text).findings]
