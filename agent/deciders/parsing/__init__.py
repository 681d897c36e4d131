"""Parses customers' messages without a model. Start reading at `conversation.py`.

A message is either an answer to our last reply (`consent`, `answers`) or holds new `requests`.
`mentions` and `addresses` find the details in either.
"""
