"""The preliminary basin that `site` and `runoff` offer for an outlet whose peaks rise.

It is a rectangle with no place on the ground, and shares nothing with the designer around it.
"""
