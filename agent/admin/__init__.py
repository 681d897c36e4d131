"""Importing these modules registers their staff pages."""

import agent.analyst.admin
import agent.evaluation.try_it.admin
import agent.review.teaching.admin
import agent.setup.admin
import agent.setup.connections.admin  # noqa: F401
from agent.admin import cases, instructions, privacy, review, skills  # noqa: F401
