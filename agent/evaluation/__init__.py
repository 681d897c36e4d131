"""Tests the agent away from customers: scenario files, saved cases and the Try it page."""
