"""The browser app: a thin front over `workflows.counter`."""
