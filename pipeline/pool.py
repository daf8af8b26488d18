"""How a module that several threads call keeps its scratch space and caches."""

from collections.abc import Callable
from typing import Generic, TypeVar

State = TypeVar("State")


class Pool(Generic[State]):
    """Scratch space, of which each running call has its own. One that an error interrupts does not give it back."""

    def __init__(self, make: Callable[[], State]) -> None:
        self._make = make
        self._idle: list[State] = []
        self.give_back = self._idle.append

    def take(self) -> State:
        try:
            return self._idle.pop()
        except IndexError:
            return self._make()
