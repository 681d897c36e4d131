"""The shop's facts: its policy, customers, orders and parcels."""
