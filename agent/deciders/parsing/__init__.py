"""Code that reads the little that it can be sure of: buttons, forms, numbers, a plain yes."""
