"""The agent's loop and its types. It uses no Django, I/O or clock: the caller passes those in."""
