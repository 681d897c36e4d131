"""The agent: one loop, its deciders, tools and channels."""
