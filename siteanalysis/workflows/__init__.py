"""The jobs, which join the other parts."""
