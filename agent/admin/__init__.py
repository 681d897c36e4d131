from agent.admin import analyst, cases, dashboard, instructions, prices, privacy, routing, runs  # noqa: F401  (they register their pages)
