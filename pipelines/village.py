"""Make the cold-water map and list: `python pipelines/village.py STUDY OUT_DIR [OLD_DIR]`."""

import sys

import siteanalysis

study, out, *earlier = sys.argv[1:]
result = siteanalysis.screen_village(study, out, since=next(iter(earlier), None), pdf=True)
print(f"Wrote the map and the list in {out}")
for watershed in result.watersheds:
    print(f"  {watershed.name} ({watershed.water_class}): {watershed.parcels} parcels")
for parcel in result.parcels:
    if parcel.cold_water == "undetermined":
        print(f"  Undetermined: {parcel.parcel_id} {parcel.address or ''}")
