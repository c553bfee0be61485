"""Results in, terminal text and maps out."""
