"""Where staff work: the queues, a conversation, and what they can do to it."""
