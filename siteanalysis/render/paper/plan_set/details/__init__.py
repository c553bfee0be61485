"""Sections, profiles and details, each on a card of its own."""
