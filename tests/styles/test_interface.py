import asyncio

import pytest
from pydantic import BaseModel, SecretStr

from hookwright import (
    CriticPlugin,
    CritiqueResult,
    PluginActivationError,
    PluginCleanupError,
    PluginConfigurationError,
    PluginDeactivationError,
    PluginError,
    PluginInitializationError,
    PluginMetadata,
    PluginStatus,
    PluginType,
    TextResult,
    ValidatorPlugin,
)


def metadata(**fields):
    base = {"name": "brevity", "version": "1.0", "author": "", "description": ""}
    return PluginMetadata(**base | {"plugin_type": PluginType.CRITIC} | fields)


class Brevity(CriticPlugin):
    metadata = metadata(default_config={"most": 3})

    def __init__(self):  # No super().__init__(), on purpose.
        self.steps = []

    def _on_initialize(self):
        self.steps.append("initialize")

    def _on_activate(self):
        self.steps.append("activate")

    def _on_deactivate(self):
        self.steps.append("deactivate")

    def _on_cleanup(self):
        self.steps.append("cleanup")

    async def critique(self, text, result):
        wordy = len(text.split()) > self.config["most"]
        return CritiqueResult(
            critic=self.name, feedback="", suggestions=[], needs_improvement=wordy, confidence=1
        )


def critique(manager, text):
    result = TextResult(original_text=text, final_text=text)
    return asyncio.run(manager.hook.critique(text=text, result=result))


def test_the_states_in_order():
    plugin = Brevity()
    states = [plugin.status]
    for step in ("initialize", "activate", "deactivate", "activate", "cleanup", "cleanup"):
        getattr(plugin, step)()
        states.append(plugin.status)
    assert states == ["loaded", *["initialized", "active"] * 2, "disabled", "disabled"]
    assert plugin.steps == ["initialize", *["activate", "deactivate"] * 2, "cleanup"]


def test_an_illegal_step_raises_its_own_error_and_changes_nothing():
    plugin = Brevity()
    with pytest.raises(PluginActivationError):
        plugin.activate()
    plugin.initialize()
    with pytest.raises(PluginInitializationError):
        plugin.initialize()
    with pytest.raises(PluginDeactivationError):
        plugin.deactivate()
    assert (plugin.status, plugin.error) == (PluginStatus.INITIALIZED, None)


def test_cleanup_runs_even_if_deactivating_fails():
    plugin = type("Stuck", (Brevity,), {"_on_deactivate": lambda self: 1 / 0})()
    plugin.initialize()
    plugin.activate()
    with pytest.raises(PluginCleanupError, match="ZeroDivisionError"):
        plugin.cleanup()
    assert plugin.steps[-1] == "cleanup"
    assert plugin.get_health_status()["healthy"] is False


class Strict(Brevity):
    class settings(BaseModel):
        most: int
        login: SecretStr = SecretStr("")

    metadata = metadata(
        default_config={"most": 3}, config_schema={"properties": {"most": {"minimum": 1}}}
    )

    def _validate_config(self, config):
        if config["most"] == 13:
            raise ValueError(f"unlucky for {config.get('login')}")
        return config["most"] != 14


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({"most": "many"}, "valid integer"),
        ({"most": 0}, "`most` breaks `minimum: 1`"),
        ({"most": 13}, "unlucky"),
        ({"most": 14}, "refused the settings"),
        ({"mots": 5}, "Did you mean `most`"),
    ],
)
def test_every_kind_of_settings_check_runs(config, says):
    plugin = Strict()
    assert not plugin.validate_config(config)
    with pytest.raises(PluginInitializationError, match=says) as raised:
        plugin.initialize(config)
    assert isinstance(raised.value, PluginConfigurationError)
    assert (plugin.status, plugin.error, plugin.steps) == ("error", raised.value, [])


def test_a_setting_of_a_secret_type_is_hidden_whatever_its_key():
    plugin = Strict()
    with pytest.raises(PluginError) as raised:
        plugin.initialize({"most": 13, "login": "open sesame"})
    assert "sesame" not in f"{raised.value} {plugin.get_health_status()}"


def test_one_class_twice_with_different_settings(project):
    manager = project.manager()
    manager.register(Brevity, "terse", settings={"most": 1})
    manager.register(Brevity, "relaxed")
    verdicts = {each.critic: each.needs_improvement for each in critique(manager, "two words")}
    assert verdicts == {"terse": True, "relaxed": False}


def test_a_plugin_that_its_owner_deactivates_fails_the_call(project):
    manager, plugin = project.manager(), Brevity()
    plugin.initialize({"most": 1})
    manager.register(plugin)
    assert critique(manager, "two words")[0].needs_improvement
    plugin.deactivate()
    with pytest.raises(PluginError, match="was not called, as the plugin is initialized"):
        critique(manager, "")


@pytest.mark.parametrize(
    ("members", "says"),
    [
        ({"metadata": metadata(plugin_type="validator")}, "Implement `validate`"),
        ({"metadata": metadata(plugin_type="middleware")}, "wraps no hook"),
        ({"metadata": metadata(version="one")}, "PEP 440"),
        ({"metadata": metadata(sifaka_version=">=7")}, "needs hookwright >=7"),
        ({"metadata": {"name": "x"}}, "found dict in `metadata`"),
        ({"activate": lambda self: None}, r"Call `super\(\).activate\(\)`"),
        ({"__init__": lambda self, needed: None}, "needed"),
    ],
)
def test_breaches_are_refused(project, members, says):
    manager, plugin = project.manager(), type("Odd", (Brevity,), members)
    with pytest.raises(PluginError, match=says):
        manager.register(plugin)
    assert manager.find("brevity") is None


def test_a_misspelt_or_async_step_or_hook_is_refused(project):
    class Misspelt(ValidatorPlugin):
        metadata = metadata(plugin_type="validator")

        async def validat(self, text, result): ...

    class BadStep(Misspelt):
        async def validate(self, text, result): ...
        def _on_initialise(self): ...

    class AsyncStep(Brevity):
        async def _on_activate(self): ...

    for plugin, says in (
        (Misspelt, "Did you mean `validate`"),
        (BadStep, "Did you mean `_on_initialize`"),
        (AsyncStep, "lifecycle steps are sync"),
    ):
        with pytest.raises(PluginError, match=says):
            project.manager().register(plugin)


def test_model_and_validation_config_belong_to_the_instance():
    class Check(ValidatorPlugin):
        metadata = metadata(plugin_type="validator")

        async def validate(self, text, result): ...

    critic, check = Brevity(), Check()
    critic.set_model_config("small", max_tokens=9)
    check.set_validation_config(a=1)
    check.set_validation_config(b=2)
    assert critic.model_config == {"model": "small", "temperature": 0.7, "max_tokens": 9}
    assert check.validation_config == {"a": 1, "b": 2}
    assert (Brevity().model_config, Check().validation_config) == (None, {})
