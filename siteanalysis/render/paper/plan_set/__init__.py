"""The plan set: its sheets, and the tables and details on them."""
