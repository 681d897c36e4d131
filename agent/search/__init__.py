"""Finds the passages of the shop's help articles that answer a question."""

from agent.search.ranking import MOST_PASSAGES, HelpIndex, ReadArticle
from agent.search.terms import content_words

__all__ = ["MOST_PASSAGES", "HelpIndex", "ReadArticle", "content_words"]
