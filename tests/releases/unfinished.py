"""Conversations that a release left at a question or a proposal, and how each goes on."""

ALEX, FINLEY = "alex@demo.example", "finley@demo.example"
MOVE = "Change the address of order 125"
# Who wrote, what they said before the upgrade, what they say after it, and what the reply holds.
TALKS = [
    (ALEX, "Where is my order?", ["124"], "124 is on its way"),
    ("", "Where is order 124?", [ALEX], "124 is on its way"),
    (ALEX, MOVE, ["9 Oak Road, Eugene, OR 97401"], "9 Oak Road, Eugene"),
    (ALEX, f"{MOVE} to 9 Elm Road, Salem, OR 97301", ["yes"], "will now go to"),
    (ALEX, "I want to return order 126", ["the wall clock"], "the reason"),
    (ALEX, "Return the wall clock from order 126", ["It is too big"], "1 × Wall clock"),
    (ALEX, "Return the apron from order 126, it is too big", ["yes"], "is accepted"),
    (ALEX, "Cancel order 125", ["How long do refunds take?", "ok thanks"], "Glad to help"),
    (ALEX, "Cancel order 128", ["no"], "left order 128 as it is"),
    (FINLEY, "Cancel order 152", ["Yes, confirm"], "152 is now cancelled"),
]
