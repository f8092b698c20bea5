"""YAML that loses nothing silently, and whose errors quote no values."""

from typing import Any

import yaml

MAX_DEPTH = 100
MAX_EXPANDED_NODES = 10_000_000


def load(text: str) -> Any:
    try:
        _check_events(text)
        return yaml.load(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line}: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def _check_events(text: str) -> None:
    """Refuse what PyYAML would mishandle: it keeps only the last of two equal keys, overflows
    the C stack on deep nesting, and lets aliases stand for more data than memory holds."""
    open_nodes: list[tuple[Any, int, list[object]]] = []
    sizes: dict[str, int] = {}
    total = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.NodeEvent):
            is_alias = isinstance(event, yaml.AliasEvent)
            total += sizes.get(event.anchor or "", 1) if is_alias else 1
            if open_nodes:
                open_nodes[-1][2].append(event)
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event, total, []))
        elif isinstance(event, yaml.CollectionEndEvent):
            start, before, children = open_nodes.pop()
            sizes[start.anchor] = total - before + 1
            if isinstance(start, yaml.MappingStartEvent):
                _check_keys(children[::2])
        if len(open_nodes) > MAX_DEPTH:
            raise ValueError(f"the data is nested more than {MAX_DEPTH} deep.")
        if total > MAX_EXPANDED_NODES:
            raise ValueError(f"the data holds more than {MAX_EXPANDED_NODES:,} values.")


def _check_keys(keys: list[Any]) -> None:
    seen = set()
    for key in keys:
        if isinstance(key, yaml.ScalarEvent) and key.value != "<<":
            if key.value in seen:
                line = key.start_mark.line + 1 if key.start_mark else 1
                raise ValueError(f"line {line}: the key `{key.value}` stands twice. Merge the two.")
            seen.add(key.value)
