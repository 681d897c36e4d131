"""Email as the help desk sees it: reading a mail, finding its thread, and writing back."""
