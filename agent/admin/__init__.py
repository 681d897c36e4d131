from agent.admin import dashboard, routing, runs  # noqa: F401  (they register their pages)
