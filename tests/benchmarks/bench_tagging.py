"""What declared fields save on a real model, and what enforcing them costs."""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import race, row

from hookwright import PluginManager, Response, load_plugin, tag

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = ["Tell a long story about a dragon.", "Explain in detail how vaccines work."]
SETTINGS = {"words": ["dragon", "vaccines"]}
SAVED = 50_000

Keywords = load_plugin("keywords")


class Greedy(Keywords):
    """The same tags, from a tagger that asks for everything and cuts the prefix itself."""

    @classmethod
    def required_response_metadata_fields(cls):
        return ["logprobs"]

    def tag_batch(self, responses):
        prefixes = [self.tokenizer.decode(response.tokens[:8]) for response in responses]
        return super().tag_batch([Response(prefix) for prefix in prefixes])


def tagged(manager, items):
    async def collect():
        return [each async for each in tag(manager, items)]

    return asyncio.run(collect())


def requested_fields():
    from transformers import AutoTokenizer

    model = {"provider": "transformers", "name": MODEL, "max_tokens": 128, "download": True}
    with PluginManager({"model": model}) as modest, PluginManager() as greedy:
        greedy.model = modest.model
        modest.register(Keywords, "words", settings=SETTINGS)
        greedy.register(Greedy, "words", settings={**SETTINGS, "text_token_limit": 128})
        tagged(modest, PROMPTS)  # Loads the weights.
        Greedy.tokenizer = AutoTokenizer.from_pretrained(MODEL, local_files_only=True)
        for prompts in (PROMPTS[:1], PROMPTS):
            compare(modest, greedy, prompts)


def compare(modest, greedy, prompts):
    short, whole = [], []
    best = race(
        {
            "short": lambda: short.append(tagged(modest, prompts)),
            "whole": lambda: whole.append(tagged(greedy, prompts)),
        },
        rounds=3,
    )
    assert [each.tags for each in short[0]] == [each.tags for each in whole[0]]
    assert all(each.tags and not each.failures for each in short[0])
    assert all(len(each.response.metadata["logprobs"]) == 128 for each in whole[0])
    row(
        f"Tagging 8 tokens, against 128 with logprobs, batch of {len(prompts)}",
        f"{best['short']:.2f} s",
        f"{best['whole']:.2f} s",
        f"{best['whole'] / best['short']:.1f}× as fast, same tags",
        "8× as fast",
    )


def saved_responses():
    names = ["keywords", "mean_logprob", "response_length", "truncation"]
    text = "The quick brown fox jumps over the lazy dog. " * 5
    metadata = {"finish_reason": "stop", "logprobs": [-0.5] * 50}
    responses = [Response(text, metadata)] * SAVED
    with (
        tempfile.TemporaryDirectory() as folder,
        PluginManager({"plugins": {"load": names}}) as manager,
    ):
        line = json.dumps({"text": text, **metadata}) + "\n"
        one, many = Path(folder, "one.jsonl"), Path(folder, "many.jsonl")
        one.write_text(line)
        many.write_text(line * SAVED)

        def command(file):
            arguments = ["tag", file, "--saved", "--no-config", *(f"--tagger={n}" for n in names)]
            subprocess.run(
                [sys.executable, "-m", "hookwright", *arguments], capture_output=True, check=True
            )

        best = race(
            {"library": lambda: tagged(manager, responses), "command": lambda: command(many)},
            rounds=2,
        )
        start = race({"one": lambda: command(one)})["one"]
    for way, seconds in best.items():
        row(f"Saved responses, four taggers, {way}", f"{SAVED / seconds:,.0f} a second", "", "", "")
    row("`hookwright tag --saved` on one response", f"{start * 1000:.0f} ms", "", "", "")


if __name__ == "__main__":
    saved_responses()
    requested_fields()
