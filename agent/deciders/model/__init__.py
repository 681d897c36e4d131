"""The model as a decider, over any of four protocols."""
