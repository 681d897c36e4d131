"""Finds a message's intent: by `rules` if it is a plain request, or else by the `classifier`."""

from agent.core.goal import Intent
from agent.deciders.router.classifier import Example, Guess, fitted, guesses
from agent.deciders.router.rules import Part, is_filler, plain_requests
from agent.languages import DEFAULT

__all__ = ["Example", "Guess", "Part", "guesses", "is_filler", "plain_requests", "route", "warm_up"]


def route(text: str, extra: tuple[Example, ...] = ()) -> tuple[Part, ...]:
    """Returns the message's parts. One that is not plain gets a sure guess's intent or stays open.

    `extra` holds the shop's own examples.
    """
    parts = plain_requests(text, examples=extra)
    return tuple(part if part.is_plain else _guessed(part.text, extra) for part in parts)


def warm_up() -> None:
    """Fits the English classifier now, so that the first customer does not wait for it."""
    fitted(DEFAULT, ())


def _guessed(text: str, examples: tuple[Example, ...]) -> Part:
    sure = (guess.intent for guess in guesses(text, examples) if guess.is_sure)
    return Part(next(sure, Intent.OPEN), text)
