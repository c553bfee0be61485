"""The colors that every map shares, and the aerial photo that a web map may offer."""

from siteanalysis.schema.layers import UNKNOWN

# From Okabe and Ito's and Paul Tol's color-blind-safe sets. A line style or a letter repeats
# what each color says.
ORANGE, VERMILION, BLUE, SKY = "#E69F00", "#D55E00", "#0072B2", "#56B4E9"
PURPLE, GREEN, INDIGO, INK = "#AA3377", "#009E73", "#332288", "#1B1B1B"
YELLOW, NAVY = "#F0E442", "#003A66"
TAN, BROWN = "#C9A26B", "#8C510A"
COLD_COLORS = {"yes": SKY, "no": TAN, "undetermined": YELLOW}
# Cool hues for cold water, so that all other ground is warm. A label names each watershed.
WATERSHED_TINTS = ("#3D9BE0", "#12B5A0", "#7B68D9", "#1F4FBF", "#6FD6F2", "#4E8C8C")
# How much deeper the shade is where tints lie over it.
RELIEF_GAIN = 1.8
# ColorBrewer's YlGn, which darkens as the soil sheds more water, and Blues for the wet dual groups.
SOIL_COLORS = {
    "A": "#FFFFB2",
    "B": "#ADDD8E",
    "C": "#41AB5D",
    "D": "#005A32",
    "A/D": "#C6DBEF",
    "B/D": "#6BAED6",
    "C/D": "#2171B5",
    UNKNOWN: "#888888",
}
AERIAL_TILES = "https://basemap.nationalmap.gov/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{z}/{y}/{x}"
AERIAL_CREDIT, AERIAL_TOP_ZOOM = "USGS The National Map", 16
