"""A site on the engineer's page: its folders, the changes to them, and their check."""
