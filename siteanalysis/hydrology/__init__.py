"""Numbers in, numbers out: curve numbers, travel times and hydrographs."""
