"""The shear in a ditch, and what its lining stands (FHWA HEC-22 chapter 6, and HEC-15)."""

_WATER_PCF = 62.4
_STONE_SPECIFIC_GRAVITY = 2.65
_SHIELDS = 0.047
# SCS-TP-61: (steepest slope in percent, fps on easily eroded soil, fps on resistant soil). Where
# reprints differ the lower is kept. Bare earth is from the Minnesota Stormwater Manual.
_PERMISSIBLE_FPS = {
    "bluegrass": ((5, 5.0, 7.0), (10, 4.0, 6.0), (100, 3.0, 5.0)),
    "grass_mixture": ((5, 4.0, 5.0), (10, 3.0, 4.0)),
    "red_fescue": ((5, 2.5, 3.4),),
    "annuals": ((5, 2.5, 3.5),),
    "bare": ((100, 1.5, 2.5),),
}
# The program's own figures for grass, after HEC-15's retardance classes C and D. Unconfirmed.
GRASS_PSF = {"bluegrass": 1.0, "grass_mixture": 1.0, "red_fescue": 0.6, "annuals": 0.6}


def permissible_fps(lining: str, slope_pct: float, *, erosion_resistant: bool) -> float | None:
    """Return the fastest flow that grass or earth stands, or None if the tables do not say."""
    for steepest_pct, erodible_fps, resistant_fps in _PERMISSIBLE_FPS.get(lining, ()):
        if slope_pct <= steepest_pct:
            return resistant_fps if erosion_resistant else erodible_fps
    return None


def shear_psf(depth_ft: float, slope: float) -> float:
    """Return the greatest shear on a straight channel's bed in uniform flow, 62.4 d S."""
    return _WATER_PCF * depth_ft * slope


def bend_factor(radius_ft: float, top_width_ft: float) -> float:
    """Return the rise of shear in a bend, Kb = 2.38 - 0.206 r + 0.0073 r^2, for r = Rc / T.

    The curve holds from r = 2 to 10, and is level past those.
    """
    ratio = min(max(radius_ft / top_width_ft, 2), 10)
    return 2.38 - 0.206 * ratio + 0.0073 * ratio**2


def stone_psf(d50_ft: float) -> float:
    """Return the shear that gravel or riprap stands, F 62.4 (SG - 1) D50 (HEC-15 chapter 6).

    F is Shields' 0.047. In rougher flow HEC-15 allows more, even with its greater safety factor.
    """
    return _SHIELDS * _WATER_PCF * (_STONE_SPECIFIC_GRAVITY - 1) * d50_ft
