"""Screens for the state's and other authorities' permits, and the county's storms."""
