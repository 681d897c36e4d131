"""Shows staff what the agent did: the review queue, traces, verdicts and the dashboard."""
