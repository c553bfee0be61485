"""Raising the paving on a pad that drains to inlets, where the ground as it is will not do."""
