"""Asks a language model for the next step.

`decider` builds a `prompt`, one of the `protocols` turns it into a request, `client` sends it, and
`output` reads the answer. `claim_check` then verifies a reply with a second call.
"""
