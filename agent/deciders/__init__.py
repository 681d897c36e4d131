"""The deciders, which choose a run's next action. Start reading at `chain.py`."""
