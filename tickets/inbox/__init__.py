"""The staff inbox: its queues, the conversation page, and the actions on both."""
