import asyncio
import inspect
import json
import traceback
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePath

import pytest
from pydantic import BaseModel, computed_field

from hookwright import BlockedError

MAIL = "kim@example.com"


@dataclass(frozen=True)
class Note:
    text: str


class Opaque:
    def __init__(self):
        self.to = MAIL


class Computed(BaseModel):
    @computed_field
    def to(self) -> str:
        return MAIL


class Message(BaseModel):
    content: list[str]


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: {"to": text, "n": 2, "x": [None, True, 1.5]},
        lambda text: {text: (text.encode(), {text})},
        lambda text: [Note(text), Message(content=[text])],
        lambda text: {"arguments": json.dumps({"body": f"hi\n{text}"})},
    ],
)
def test_structure_is_kept_and_the_original_untouched(guardrail, shape):
    data = shape(MAIL)
    result = guardrail.scan_data(data)
    assert (result.data, data) == (shape("<email>"), shape(MAIL))
    assert MAIL not in repr(result.findings)


def test_keys_are_context_and_numbers_are_scanned(guardrail):
    result = guardrail.scan_data(
        {"phoneNumber": ["5550143"], "n": "5550143", "c": 4242424242424242}
    )
    assert result.data == {"phoneNumber": ["<phone>"], "n": "5550143", "c": "<credit_card>"}
    assert [each.path for each in result.findings] == [("phoneNumber", 0), ("c",)]


def test_a_key_that_says_nothing_defers_to_the_one_above(guardrail):
    result = guardrail.scan_data({"phone": {"number": "5550143"}})
    assert result.data == {"phone": {"number": "<phone>"}}


def test_redacted_keys_lose_no_value(guardrail):
    assert list(guardrail.scan_data({MAIL: 1, "lee@example.com": 2}).data.values()) == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "%s", "a": 1}',
        '{"a": 1, "a": 2, "a": "%s"}',
        '{"n":1.10,"far":1e400,"to":"%s"}',
        '{"n": 1}\n{"to": "%s"}\n',
    ],
)
def test_json_in_a_string_hides_nothing_and_keeps_its_spelling(guardrail, text):
    assert guardrail.scan_data(text % r"kim\u0040example.com").data == text % "<email>"


def test_what_cannot_be_made_safe_blocks(guardrail):
    cycle = []
    cycle.append(cycle)
    hidden = [Opaque(), memoryview(MAIL.encode()), Enum("Staff", {"KIM": MAIL}).KIM, Computed()]
    for data in (cycle, iter([MAIL]), PurePath(MAIL), *hidden):
        result = guardrail.scan_data([data])
        assert result.blocked and result.data is None


def lookup(query: str, limit: int = 2) -> str:
    """Look a customer up."""
    return f"{query.upper()} x{limit}: lee@example.com"


async def lookup_async(query: str, limit: int = 2) -> str:
    """Look a customer up."""
    return lookup(query, limit)


@pytest.fixture
def wrap(guardrail):
    return lambda tool: guardrail.plugin_adapter("tools").wrap_tool("lookup", tool)


def test_arguments_and_results_are_guarded_and_signatures_kept(wrap):
    assert wrap(lookup)(MAIL, limit=3) == "<EMAIL> x3: <email>"
    assert asyncio.run(wrap(lookup_async)(query=MAIL)) == "<EMAIL> x2: <email>"
    assert inspect.signature(wrap(lookup)) == inspect.signature(lookup)
    assert inspect.iscoroutinefunction(wrap(lookup_async))


def test_a_blocked_call_never_reaches_the_tool(wrap, key):
    calls = []
    with pytest.raises(BlockedError):
        wrap(calls.append)(key)
    assert calls == []


def test_a_tools_exception_is_guarded(wrap, key):
    def failing(error):
        async def tool():
            raise error

        return wrap(tool)()

    with pytest.raises(LookupError, match=r"^no row for <email>$"):
        asyncio.run(failing(LookupError(f"no row for {MAIL}")))
    with pytest.raises(RuntimeError, match=r"^FileNotFoundError: .*<email>'$"):
        wrap(lambda: Path(MAIL).read_text())()
    with pytest.raises(BlockedError) as caught:
        asyncio.run(failing(ValueError(key)))
    assert key not in "".join(traceback.format_exception(caught.value))
    with pytest.raises(ZeroDivisionError):
        wrap(lambda: 1 / 0)()


def test_an_async_approver_is_refused(guardrail):
    with pytest.raises(TypeError, match="async"):
        guardrail.plugin_adapter("tools").wrap_tool("lookup", lookup, approve=lookup_async)


def test_approval(build):
    rule = {"boundary": "action", "action": "require_approval", "condition": {"tools": "lookup"}}
    adapter = build(policy=[rule]).plugin_adapter("tools")
    approved = adapter.wrap_tool("lookup", lookup, approve=lambda name, result: True)
    assert approved(MAIL) == "<EMAIL> x2: <email>"
    for approve in (None, lambda name, result: "no"):
        with pytest.raises(BlockedError, match="approval"):
            adapter.wrap_tool("lookup", lookup, approve=approve)("a")


def test_a_langchain_tool(wrap, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    from langchain_core.tools import tool

    guarded = tool(wrap(lookup))
    assert guarded.args == tool(lookup).args
    assert guarded.invoke({"query": MAIL}) == "<EMAIL> x2: <email>"
    assert asyncio.run(tool(wrap(lookup_async)).ainvoke({"query": MAIL})) == "<EMAIL> x2: <email>"


def test_a_tool_of_an_mcp_server(wrap, key):
    from mcp import Client
    from mcp.server.mcpserver import Context, MCPServer

    async def find(query: str, context: Context) -> str:
        return lookup(query)

    server = MCPServer("customers")
    server.tool()(wrap(find))

    async def talk():
        async with Client(server) as client:
            listed = await client.list_tools()
            return listed, [await client.call_tool("find", {"query": q}) for q in (MAIL, key)]

    listed, (redacted, blocked) = asyncio.run(talk())
    assert list(listed.tools[0].input_schema["properties"]) == ["query"]
    assert redacted.content[0].text == "<EMAIL> x2: <email>"
    assert blocked.is_error and key not in str(blocked)
