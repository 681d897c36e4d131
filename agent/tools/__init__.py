"""What the agent can do. `registry` lists the tools, and `dispatcher` alone runs them."""
