"""The flows of the ditch and the pipe of `networks`, by the equations."""

import math


def ditch_cfs(depth_ft):
    sqft, wet_ft = depth_ft * (4 + 3 * depth_ft), 4 + 2 * depth_ft * 10**0.5
    return 1.486 / 0.04 * sqft * (sqft / wet_ft) ** (2 / 3) * 0.1


def full_cfs(diameter_ft):
    return 1.486 / 0.013 * math.pi / 4 * diameter_ft**2 * (diameter_ft / 4) ** (2 / 3) * 0.1


def inlet_cfs(headwater_ft, diameter_ft=2):
    """HDS-5's submerged inlet, for a square edge in a headwall on a slope of 1%."""
    x = ((headwater_ft / diameter_ft - 0.67 + 0.005) / 0.0398) ** 0.5
    return x * math.pi / 4 * diameter_ft**2.5


def drowned_pipe_cfs(drop_ft):
    """A full barrel of 24 in and 20 ft: H = (1 + ke + 29 n^2 L / R^(4/3)) V^2 / 2g."""
    losses = 1.5 + 29.14 * 0.013**2 * 20 / 0.5 ** (4 / 3)
    return math.pi * (64.35 * drop_ft / losses) ** 0.5
