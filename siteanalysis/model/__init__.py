"""The types that pass between the parts."""
