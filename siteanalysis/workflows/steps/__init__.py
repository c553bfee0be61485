"""The steps that several jobs share."""
