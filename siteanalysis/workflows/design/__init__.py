"""Checking a design against the standards, for a site or a typed model alike."""
