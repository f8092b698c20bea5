from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Protocol

import pytest

from hookwright.host.returns import compile_check


class Store(Protocol):
    name: str

    async def save(self): ...


class SyncStore:
    name = "sync"

    def save(self): ...


def positive(number):
    if number <= 0:
        raise ValueError("it must be positive.")


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Any, object()),
        (float, 1),
        (int | None, None),
        (list[dict[str, float]], [{"a": 0.5}]),
        (tuple[str, ...], ("a", "b")),
        (Literal["a"], "a"),
        (Callable[[int], str], str),
        (Annotated[int, positive, "a note"], 1),
    ],
)
def test_good_values_pass(annotation, value):
    assert compile_check(annotation)(value) is None


@pytest.mark.parametrize(
    ("annotation", "value", "complaint"),
    [
        (list[int], (1,), "tuple; expected list[int]."),
        (list[dict[str, float]], [{}, {"a": "1"}], "at index 1, at key 'a', str; expected float."),
        (tuple[str, int], ("a",), "a tuple of 1 items; expected 2."),
        (int | str, None, "None; expected int | str."),
        (Annotated[int, positive] | str, 0, "a value that is refused: it must be positive."),
        (
            Store | str,
            SyncStore(),
            "SyncStore; expected Store, but it lacks an async method `save`.",
        ),
        (Store, SyncStore, "the class SyncStore; expected an instance. Add the parentheses."),
    ],
)
def test_bad_values_are_described(annotation, value, complaint):
    assert compile_check(annotation)(value) == complaint


def test_an_iterator_is_not_used_up():
    numbers = iter([1, 2])
    assert compile_check(Iterable[int])(numbers) is None
    assert list(numbers) == [1, 2]
