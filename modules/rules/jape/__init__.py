"""JAPE: `parsing` gives a `grammar`, `automaton` compiles it, `matching` finds matches and `actions` applies them."""

from .actions import Match
from .module import Jape
from .trace import tracing

__all__ = ["Jape", "Match", "tracing"]
