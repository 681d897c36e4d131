"""The shop's own actions and procedures: what they say, their versions, and an action's call."""
