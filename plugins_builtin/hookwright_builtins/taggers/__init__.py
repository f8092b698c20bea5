"""Taggers. Each is off until it is named, as each adds to what the model must produce."""

BUILTINS = {
    "keywords": (f"{__name__}.keywords:Keywords", "tag_batch", False),
    "mean_logprob": (f"{__name__}.measures:MeanLogprob", "tag_batch", False),
    "response_length": (f"{__name__}.measures:ResponseLength", "tag_batch", False),
    "truncation": (f"{__name__}.measures:Truncation", "tag_batch", False),
}
