"""The Try it page: chats that use the real loop, and send and change nothing."""
