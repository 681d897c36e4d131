"""The staff pages for the shop's basics, the model and mail, with their tests."""
