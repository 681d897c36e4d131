"""Runs the loop durably: the queue of runs, fenced commits, Celery tasks and budgets."""
