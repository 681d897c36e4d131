"""The kinds of run. They share the loop, the dispatcher, the fence and the trace."""
