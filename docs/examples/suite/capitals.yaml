agent: model
evaluators: [contains]
concurrency: 1  # A local model answers one at a time, and waiting would count against the timeout.
timeout_seconds: 300  # The first case also downloads and loads the model.

cases:
  - {name: France, input_text: "What is the capital of France?", expected_output: Paris}
  - {name: Japan, input_text: "What is the capital of Japan?", expected_output: Tokyo}
  - {name: Italy, input_text: "What is the capital of Italy?", expected_output: Rome}
