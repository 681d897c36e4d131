"""The panel beside a conversation or a ticket, where staff see orders and change them."""
