"""The OpenAI-compatible provider against a loopback server that can misbehave."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hookwright import ConfigError, ModelConfig, ModelError, Request
from hookwright_builtins.models.server import ServerModel

PIECES = ["Un", "able", " to", " say", " é", "."]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.bodies.append(body)
        server.keys.append(self.headers["Authorization"])
        server.headers = self.headers
        server.before_reply()
        body = {key: value for key, value in body.items() if key not in server.ignored}
        status, reply = server.faults.pop(0) if server.faults else (200, completion(body))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


def completion(body):
    pieces = PIECES[: body.get("max_tokens") or body.get("max_completion_tokens")]
    logprobs = [{"token": each, "bytes": list(each.encode()), "logprob": -0.5} for each in pieces]
    choice = {
        "message": {"role": "assistant", "content": "".join(pieces)},
        "finish_reason": "stop" if pieces == PIECES else "length",
        "logprobs": {"content": logprobs} if body.get("logprobs") else None,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": 3, "completion_tokens": len(pieces)}}


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.keys, server.faults, server.ignored = [], [], [], []
        server.before_reply = server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def connect(server):
    opened = []

    def connect(**options):
        url = f"http://127.0.0.1:{server.server_port}/v1"
        opened.append(
            ServerModel(ModelConfig(provider="openai", name="m", base_url=url, **options))
        )
        return opened[-1]

    yield connect
    for model in opened:
        model.close()


def ask(model, request=None):
    return asyncio.run(model.generate(["Why?"], request))[0]


def test_it_asks_for_no_more_than_was_requested(server, connect):
    model = connect()
    assert ask(model, Request(token_limit=2)).text == "Unable"
    whole = ask(model, Request(["logprobs", "finish_reason"], system="Be brief.", model="other"))
    assert whole.metadata == {"logprobs": [-0.5] * 6, "finish_reason": "stop"}
    short, long = server.bodies
    assert (short["max_tokens"], "logprobs" in short, short["model"]) == (2, False, "m")
    assert (long["max_tokens"], long["logprobs"], long["model"]) == (512, True, "other")
    assert [message["role"] for message in long["messages"]] == ["system", "user"]


@pytest.mark.parametrize(("fields", "requests"), [(["logprobs"], 1), ([], 2)])
def test_prefixes_end_at_real_tokens(server, connect, fields, requests):
    response = ask(connect(), Request(fields, prefixes=[5, 50]))
    assert response.prefix_lengths == {5: len("Unable to say é"), 50: len(response.text)}
    assert len(server.bodies) == requests


def test_a_server_that_ignores_logprobs_is_an_error(server, connect):
    server.ignored = ["logprobs"]
    with pytest.raises(ModelError, match="asked for `logprobs` and answered without it"):
        ask(connect(), Request(["logprobs"]))


def test_a_server_that_ignores_the_limit_is_an_error(server, connect):
    server.ignored = ["max_tokens"]
    with pytest.raises(ModelError, match="limit_parameter"):
        ask(connect(), Request(token_limit=2))
    model = connect(limit_parameter="max_completion_tokens")
    assert ask(model, Request(token_limit=2)).text == "Unable"


def test_it_retries_and_then_gives_up(server, connect):
    model = connect(retries=2)
    server.faults = [(429, {}), (503, {})]
    assert ask(model).text == "Unable to say é."
    server.faults = [(500, {"error": "overheated"})] * 3
    with pytest.raises(ModelError, match=r"HTTP 500.*overheated"):
        ask(model)
    assert len(server.bodies) == 6


def test_a_silent_server_times_out(server, connect):
    released = threading.Event()
    server.before_reply = released.wait
    with pytest.raises(ModelError, match=r"no answer from 127.0.0.1:\d+ within 0.05 s"):
        ask(connect(timeout=0.05, retries=0))
    released.set()


def test_a_server_that_hangs_up_is_named(server, connect):
    server.before_reply = lambda: 1 / 0
    with pytest.raises(ModelError, match=r"could not reach 127.0.0.1:\d+"):
        ask(connect(retries=0))


@pytest.mark.parametrize("reply", [{}, {"choices": []}, "<html>"])
def test_a_reply_of_another_kind_is_an_error(server, connect, reply):
    server.faults = [(200, reply)]
    with pytest.raises(ModelError, match="no chat completion"):
        ask(connect())


def test_the_bound_on_concurrency_is_shared_by_all_callers(server, connect):
    pair, slots, crowded = threading.Barrier(2, timeout=30), threading.Semaphore(2), []

    def occupy():
        crowded.append(not slots.acquire(blocking=False))
        pair.wait()
        threading.Event().wait(0.05)
        slots.release()

    server.before_reply = occupy
    model = connect(concurrency=2)

    async def crowd():
        await asyncio.gather(*(model.generate(["a", "b"]) for _ in range(3)))

    asyncio.run(crowd())
    assert crowded == [False] * 6


def test_a_key_is_sent_only_when_named_and_is_never_shown(server, connect, monkeypatch):
    key = "dummy-" + "k" * 12
    monkeypatch.setenv("OPENAI_API_KEY", key)
    ask(connect())
    server.faults = [(401, {"error": f"wrong key {key}"})]
    with pytest.raises(ModelError, match=r"wrong key \*\*\*"):
        ask(connect(api_key_env="OPENAI_API_KEY"))
    assert server.keys == [None, f"Bearer {key}"]


def test_no_server_is_assumed(connect):
    with pytest.raises(ConfigError, match="`base_url` is required"):
        ServerModel(ModelConfig(provider="openai", name="m"))
    with pytest.raises(ConfigError, match="api_key_env"):
        connect(api_key_env="HOOKWRIGHT_UNSET_VARIABLE")


def test_nothing_else_from_the_environment_is_sent(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: private")
    ask(connect())
    assert "private" not in str(server.headers)


def test_a_partial_usage_matters_only_if_it_was_requested(server, connect):
    server.faults = [(200, completion({}) | {"usage": {"total_tokens": 9}})] * 2
    assert ask(connect(), Request(prefixes=[512])).text == "Unable to say é."
    with pytest.raises(ModelError, match="asked for `usage` and answered without it"):
        ask(connect(), Request(["usage"]))
