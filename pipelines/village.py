"""List a study's cold-water watersheds and open parcels: python village.py STUDY_FOLDER."""

import sys

import siteanalysis

result = siteanalysis.screen_village(sys.argv[1])
for watershed in result.watersheds:
    print(f"{watershed.name} ({watershed.water_class}): {watershed.parcels} parcels")
for parcel in result.parcels:
    if parcel.cold_water == "undetermined":
        print("Undetermined:", parcel.parcel_id, parcel.address)
