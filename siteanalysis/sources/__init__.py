"""Downloading public data. Nothing else in the package touches the network."""
