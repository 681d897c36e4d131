"""The web chat: a page of its own, and the same chat in a frame on the shop's site."""
