"""The package's files for other programs."""
