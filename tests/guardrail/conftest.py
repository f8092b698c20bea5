import pytest

from hookwright import Guardrail, PluginManager, hookimpl


@pytest.fixture(scope="session")
def guardrail():
    with Guardrail() as guardrail:
        yield guardrail


@pytest.fixture(scope="session")
def key():
    return "ghp_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zC5fL7"


@pytest.fixture(scope="session")
def build():
    """A guardrail with these detectors beside the built-in ones, or `alone`."""
    managers = []

    def build(*items, alone=False, **config):
        class Mine:
            @hookimpl
            def detectors(self):
                return list(items)

        manager = PluginManager({"policy": {}, **config}, builtins=not alone)
        managers.append(manager)
        manager.load_plugins()
        if items:
            manager.register(Mine(), name="mine")
        return Guardrail(manager)

    yield build
    for manager in managers:
        manager.close()
