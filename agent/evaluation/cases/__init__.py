"""Runs that staff saved as tests, and their replays."""
