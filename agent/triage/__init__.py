"""A background run for each new ticket: look into it, file it, and draft a reply."""

from agent.runtime.run_kind import RunKind
from agent.triage.deciders import deciders
from agent.triage.journal import TriageJournal
from agent.triage.starting import read_goal

TRIAGE = RunKind(read_goal, deciders, TriageJournal)
