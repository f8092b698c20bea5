"""Both providers on a real small model. Run with `nox -s models`."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hookwright import ModelConfig, ModelError, Request, run_suite, tag
from hookwright_builtins.models.local import LocalModel
from hookwright_builtins.models.server import ServerModel

pytestmark = pytest.mark.models

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = "What is the capital of France?"
LONG = "Tell a long story about a lighthouse keeper who finds a map."
EVERYTHING = Request(["finish_reason", "logprobs", "tokens", "usage"], prefixes=[4])
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def generate(model, prompts, request=None):
    return asyncio.run(model.generate(prompts, request))


@pytest.fixture(scope="module")
def local():
    model = LocalModel(
        ModelConfig(provider="transformers", name=NAME, max_tokens=16, download=True)
    )
    yield model
    model.close()


@pytest.fixture(scope="module")
def whole(local):
    return generate(local, [SHORT, LONG], EVERYTHING)


@pytest.fixture(scope="module")
def base_url(whole, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", NAME, "--device=cpu"]
    command += ["--dtype=float32", "--host=127.0.0.1", f"--port={port}"]
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | OFFLINE)
    try:
        deadline = time.monotonic() + 180
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def served(base_url):
    model = ServerModel(ModelConfig(provider="openai", name=NAME, base_url=base_url, max_tokens=16))
    yield model
    model.close()


def test_local_fields_agree_with_each_other(whole):
    assert "Paris" in whole[0].text
    assert [each.metadata["finish_reason"] for each in whole] == ["stop", "length"]
    assert len(whole[1].tokens) == 16
    for each in whole:
        count = each.metadata["usage"]["completion_tokens"]
        assert count == len(each.tokens) == len(each.metadata["logprobs"])


def test_batched_logprobs_equal_a_plain_forward_pass(whole):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NAME, local_files_only=True)
    network = AutoModelForCausalLM.from_pretrained(NAME, dtype="float32", local_files_only=True)
    chat = [{"role": "user", "content": SHORT}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    tokens = whole[0].tokens
    with torch.inference_mode():
        logits = network(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 :]
    expected = [logits[at].log_softmax(-1)[token].item() for at, token in enumerate(tokens)]
    assert whole[0].metadata["logprobs"] == pytest.approx(expected, abs=1e-3)
    assert whole[0].metadata["usage"]["prompt_tokens"] == len(prompt)


def test_a_local_prefix_takes_one_batch_and_no_extra_step(local, whole):
    rows = []
    network = local._weights[NAME].network
    with network.register_forward_hook(lambda _, __, output: rows.append(len(output.logits))):
        short = generate(local, [SHORT, LONG], Request(token_limit=4))
    assert rows == [2] * 4
    assert [each.text for each in short] == [each.text[: each.prefix_lengths[4]] for each in whole]


def test_tag_keeps_local_batches_full(project, local, whole):
    manager, rows = project.manager('plugins.load = ["keywords"]'), []
    manager.model = local

    async def collect():
        return [row async for row in tag(manager, [LONG] * 24)]

    network = local._weights[NAME].network
    with network.register_forward_hook(lambda _, __, output: rows.append(len(output.logits))):
        assert len(asyncio.run(collect())) == 24
    assert len(rows) <= 4 * 8  # Three batches of 8 steps, or four if a busy machine splits one.


def test_a_judge_that_is_too_small_passes_no_wrong_answer(project, local):
    manager = project.manager("plugins.settings.judge.max_tokens = 16")
    manager.model = local
    cases = [{"input_text": SHORT, "expected_output": "Paris", "evaluators": ["judge"]}]
    [result] = run_suite(cases, manager, agent=lambda _: "Berlin", storage=False).results
    assert "no single verdict" in result.evaluations[0].reason


def test_a_local_prefix_keeps_the_true_finish_reason(local):
    [response] = generate(local, [SHORT], Request(["finish_reason"], token_limit=2))
    assert response.metadata == {"finish_reason": "stop"}


def test_a_prompt_that_does_not_fit_fails_alone(local):
    with pytest.raises(ModelError, match="holds 8192 tokens") as caught:
        generate(local, [SHORT, "word " * 9000], Request(token_limit=2, temperature=0.7))
    assert list(caught.value.finished) == [0]


def test_missing_weights_are_not_downloaded_unasked():
    model = LocalModel(ModelConfig(provider="transformers", name="absent/absent"))
    with pytest.raises(ModelError, match="download = true"):
        generate(model, [SHORT])


def test_the_server_agrees_with_the_local_model(served, whole):
    answers = generate(served, [SHORT, LONG], Request(["finish_reason", "usage"], prefixes=[4]))
    for answer, expected in zip(answers, whole, strict=True):
        assert answer.text == expected.text
        assert answer.prefix_lengths == expected.prefix_lengths
        assert answer.metadata["finish_reason"] == expected.metadata["finish_reason"]


def test_the_server_ignores_logprobs_and_that_is_an_error(served):
    with pytest.raises(ModelError, match="asked for `logprobs` and answered without it"):
        generate(served, [SHORT], Request(["logprobs"], token_limit=2))


def test_tag_runs_on_the_local_model(project, whole):
    project.write("prompts.txt", f"{SHORT}\n{LONG}\n")
    project.write(
        "hookwright.toml",
        f"""
        model = {{ provider = "transformers", name = "{NAME}", max_tokens = 16 }}
        plugins.load = ["mean_logprob", "truncation"]
        plugins.settings.keywords.words = ["capital"]
        """,
    )
    done = project.cli("tag", "prompts.txt", "--format", "json")
    assert done.returncode == 0, done.stderr
    tags = [json.loads(line)["tags"] for line in done.stdout.splitlines()]
    assert [each["keywords"]["match"] for each in tags] == [1, 0]
    assert [each["truncation"]["truncated"] for each in tags] == [0, 1]
    logprobs = whole[1].metadata["logprobs"]
    assert tags[1]["mean_logprob"]["mean"] == pytest.approx(sum(logprobs) / 16, abs=1e-3)


def test_improve_runs_on_the_server(project, base_url):
    project.write(
        "no_shouting.py",
        """
        from hookwright import ValidationResult, hookimpl

        @hookimpl
        def validate(text):
            advice = "Write it in lower case."
            return ValidationResult(validator="calm", passed=not text.isupper(), details=advice)
        """,
    )
    project.write(
        "hookwright.toml",
        f"""
        model = {{ provider = "openai", name = "{NAME}", base_url = "{base_url}", max_tokens = 96 }}
        plugins.load = ["no_shouting.py"]
        """,
    )
    project.write("draft.txt", "THE SHOP OPENS AT NINE.")
    done = project.cli("improve", "draft.txt", "--format", "json", "--max-iterations", "1")
    result = json.loads(done.stdout)
    [draft] = result["generations"]
    assert result["final_text"] == draft["text"], done.stderr
    assert draft["tokens_used"] > 0
    assert [each["passed"] for each in result["validations"]] == [
        False,
        not draft["text"].isupper(),
    ]
    assert done.returncode == int(draft["text"].isupper())
