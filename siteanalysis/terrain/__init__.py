"""Arrays in, arrays out: slope, conditioning, flow and channels."""
