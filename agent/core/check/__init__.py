"""The reply check: what a model's prose states, held against what the run observed."""

from agent.core.check.reply import check_reply

__all__ = ["check_reply"]
