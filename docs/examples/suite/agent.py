"""A shop's help desk, small enough to read. It stands in for an agent of your own."""

import json
import re

from hookwright import ToolCall, Trace

ORDERS = {"1042": "shipped", "1043": "packing"}


def answer(question: str) -> str | Trace:
    if order := re.search(r"order (\d+)", question):
        status = ORDERS.get(order[1], "unknown")
        lookup = ToolCall(tool_name="find_order", tool_input={"id": order[1]}, tool_output=status)
        reply = json.dumps({"order": order[1], "status": status})
        return Trace(output_text=reply, tool_calls=[lookup])
    if "open" in question:
        return "We are open from 9:00 to 17:00."
    if "refund" in question:
        return "You can have a refund within 30 days."
    return "Sorry, I cannot help with that."
