"""A background run for each new ticket: look into it, file it, and draft a reply."""

from agent.jobs.job import Job
from agent.jobs.triage.deciders import deciders
from agent.jobs.triage.journal import TriageJournal
from agent.jobs.triage.starting import read_goal

TRIAGE = Job(read_goal, deciders, TriageJournal)
