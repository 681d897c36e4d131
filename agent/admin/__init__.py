from agent.admin import routing, runs  # noqa: F401  (they register their pages)
