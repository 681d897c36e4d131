from agent.admin import analyst, dashboard, prices, routing, runs  # noqa: F401  (they register their pages)
