"""What suites are run with. All are on offer, and none does anything until a suite names it."""

BUILTINS = {
    "python_agent": (f"{__name__}.python_agent:PythonAgent", "agent_adapters", True),
    "command_agent": (f"{__name__}.command_agent:CommandAgent", "agent_adapters", True),
    "model_agent": (f"{__name__}.model_agent:ModelAgent", "agent_adapters", True),
    "basic_evaluators": (f"{__name__}.evaluators", "evaluators", True),
    "judge": (f"{__name__}.judge:Judge", "evaluators", True),
    "evaluator_bridges": (f"{__name__}.bridges:Bridges", "evaluators", True),
    "basic_reporters": (f"{__name__}.reporters", "reporters", True),
    "sql_storage": (f"{__name__}.storage:SqlStorage", "storage_backends", True),
}
