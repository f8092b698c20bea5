import json
from pathlib import Path

import pytest

from hookwright import PluginManager, run_suite

EXAMPLES = Path(__file__).parents[2] / "docs/examples/suite"


def test_the_help_desk_passes_with_no_config_key_or_service(project):
    done = project.cli("test", EXAMPLES / "help_desk.yaml")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("PASSED help_desk: 3 of 3 passed")
    assert (project.root / ".hookwright/runs.db").exists()


@pytest.mark.models
def test_a_real_model_knows_its_capitals(project):
    arguments = [EXAMPLES / "capitals.yaml", "--config", EXAMPLES / "model.toml", "--format=json"]
    done = project.cli("test", *arguments, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    traces = [result["trace"] for result in json.loads(done.stdout)["results"]]
    assert len(traces) == 3 and all(trace["output_tokens"] > 0 for trace in traces)


@pytest.mark.models
def test_a_judge_too_small_for_the_job_does_not_pass_a_wrong_answer(project):
    cases = [{"input_text": "What is the capital of France?", "expected_output": "Paris"}]
    options = {"evaluators": ["judge"], "storage": False, "timeout_seconds": 600}
    with PluginManager.from_config(EXAMPLES / "model.toml") as manager:
        run = run_suite(cases, manager, agent=lambda text: "Bananas.", **options)
    [evaluation] = run.results[0].evaluations
    assert evaluation.verdict == "fail" or "no single verdict" in evaluation.reason
