"""Worked examples of a shop's own tools. Each is off until DESKHAND_TOOLS names it."""

REQUIRED_SETTINGS = {
    "agent.tools.extras.web.search_web": ["DESKHAND_SEARXNG_URL", "DESKHAND_SEARCH_DOMAINS"],
}
