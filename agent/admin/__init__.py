from agent.admin import analyst, dashboard, routing, runs  # noqa: F401  (they register their pages)
