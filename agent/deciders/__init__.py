"""What chooses the next action: the playbooks and the model."""
