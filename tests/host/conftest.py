import asyncio

import pytest

from hookwright import TextResult


@pytest.fixture
def validate():
    """The outcomes of the validate hook, by plugin."""

    def validate(manager, text="hi"):
        result = TextResult(original_text=text, final_text=text)
        outcomes = asyncio.run(manager.hook.validate.outcomes(text=text, result=result))
        return {outcome.plugin: outcome for outcome in outcomes}

    return validate
