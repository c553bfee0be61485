"""Print a site's peaks, and a basin that would pass: `python pipelines/engineer.py SITE.toml`."""

import sys

import siteanalysis

runoff = siteanalysis.analyze_site(sys.argv[1]).runoff
for outlet in runoff.outlets:
    for storm in outlet.storms:
        print(
            f"{outlet.name}, {storm.years}-year: {storm.pre_cfs} to {storm.post_detained_cfs} cfs"
        )
for basin in runoff.proposed_basins:
    print(basin.description, basin.toml, sep="\n")
