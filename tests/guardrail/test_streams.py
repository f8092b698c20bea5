import asyncio
import base64
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookwright import BlockedError, PatternDetector

KIND = "PRIVATE KEY"
BODY = base64.encodebytes(bytes(range(200))).decode()
PEM = f"-----BEGIN {KIND}-----\n{BODY}-----END {KIND}-----"
PIECES = [
    *("kim@example.org", "202-555-0143", "+44 20 7946 0958", "4242 4242 4242 4242", "10.1.2.3"),
    *("DE89 3704 0044 0532 0130 00", "SSN", "219-09-9999", "phone: ", "5550143", "MRN ", "badge"),
    *("password = ", '"', "k9Xw2Lp7Qz4Rt8Vn", "db://demo:demo@host.test", "<<", ">>", PEM),
    *(" ", " ", ". ", "\n", "é", "电话", "\xa0", "1234", "and so on " * 20),
]


@pytest.fixture(scope="module")
def lenient(build):
    return build(
        PatternDetector("badge", "id", r"\b\d{4}\b", context=["badge"]),
        PatternDetector("aside", "id", r"(?s)<<.*?>>"),
        policy={"secret_detection": {"action": "redact"}},
    )


@st.composite
def splits(draw):
    text = "".join(draw(st.lists(st.sampled_from(PIECES), min_size=2, max_size=12)))
    size = draw(st.integers(1, 40))
    cuts = sorted({*range(0, len(text), size), *draw(st.lists(st.integers(0, len(text))))})
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


@settings(max_examples=150)
@given(splits())
def test_any_split_gives_the_result_of_the_whole(lenient, chunks):
    assert "".join(lenient.stream(chunks)) == lenient.guard("".join(chunks)).modified_text


def test_every_split_of_an_address(guardrail):
    text = "hi kim@example.org."
    for cut in range(len(text) + 1):
        assert "".join(guardrail.stream([text[:cut], text[cut:]])) == "hi <email>."


def test_a_block_lets_out_nothing_of_the_finding_or_after_it(guardrail, key):
    for secret in (key, PEM):
        text = f"Use this one: {secret} and go on."
        for size in (1, 2, 7, 50, 1000):
            sent = []
            with pytest.raises(BlockedError, match="secrets are blocked"):
                for piece in guardrail.stream(
                    text[i : i + size] for i in range(0, len(text), size)
                ):
                    sent += [piece]
            assert "Use this one: ".startswith("".join(sent))


def test_prose_flows_word_by_word_also_after_a_closed_block(lenient):
    words = iter(["<<a", "b>> ", *["then ", "we ", "walked ", "home "] * 5])
    stream = lenient.stream(words)
    assert next(stream) + next(stream) == "<aside> then "
    assert len(list(words)) == 19


def test_a_detector_written_as_code_sees_the_whole_text_first(build):
    def detect(text):
        return [{"start": 0, "end": 3}] if text.endswith("!") else []

    guardrail = build(SimpleNamespace(name="x", detect=detect), alone=True)
    assert list(guardrail.stream(["abc ", "def", "!"])) == ["<x> def!"]


def test_a_source_that_breaks_off_releases_nothing_held(guardrail):
    def chunks():
        yield "hi kim@exam"
        raise ConnectionError

    sent = []
    with suppress(ConnectionError):
        sent.extend(guardrail.stream(chunks()))
    assert sent == ["hi "]


def test_astream(guardrail):
    async def chunks():
        yield "hi ki"
        yield "m@example.org."

    async def collect():
        return "".join([piece async for piece in guardrail.astream(chunks())])

    assert asyncio.run(collect()) == "hi <email>."
