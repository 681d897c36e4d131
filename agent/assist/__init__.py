"""Help for staff: suggested replies, summaries and translations. None of it reaches a customer."""
