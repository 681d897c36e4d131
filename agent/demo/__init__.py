"""The demo shop's past: invented orders, and what the agent really did with sample messages."""
