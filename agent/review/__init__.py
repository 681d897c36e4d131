"""Shows staff what the agent did: the review queue, traces, the dashboard and open questions."""
