#!/usr/bin/env python
"""Deskhand's commands, from a checkout. Installed, the same entry point is `deskhand`."""

from config.cli import main

if __name__ == "__main__":
    main()
