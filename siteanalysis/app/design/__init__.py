"""The design view: what its page may ask, and is shown."""
