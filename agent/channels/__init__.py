"""Ways in. A channel establishes identity and hands the message to `agent.runtime.runs`."""
