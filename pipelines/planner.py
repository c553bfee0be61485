"""Screen every site file in a study: `python pipelines/planner.py STUDY_FOLDER`."""

import sys
from pathlib import Path

import siteanalysis

study = Path(sys.argv[1])
for site_file in sorted(study.glob("sites/*/site.toml")):
    result = siteanalysis.analyze_site(site_file, study / "outputs" / site_file.parent.name)
    print(f"{result.name}: {result.permits}")
    for question in result.questions:
        print(f"  {question}")
