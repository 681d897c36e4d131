"""The channels' entry points. Each identifies the customer and starts a run for their message.

How a channel delivers replies is in `tickets/channels.py`.
"""
