"""Example inputs: starter files, and an invented village."""
