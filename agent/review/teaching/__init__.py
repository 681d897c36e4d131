"""What to teach it next: unanswered questions in groups, and articles drafted for them."""
