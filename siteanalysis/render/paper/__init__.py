"""Documents and map sheets, as PDF."""
