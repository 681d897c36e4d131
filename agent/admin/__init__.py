"""Importing these modules registers their staff pages."""

import agent.admin.skills.admin
import agent.analyst.admin
import agent.connections.admin
import agent.setup.admin
import agent.teaching.admin
import agent.trials.admin  # noqa: F401
from agent.admin import cases, instructions, privacy, review  # noqa: F401
