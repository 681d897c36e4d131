"""The analyst answers a manager's questions about the shop's data with SQL, charts and tables."""
