"""Write a memo on each proposal in a study: `python pipelines/planner.py STUDY_FOLDER`."""

import sys
from pathlib import Path

import siteanalysis

study = Path(sys.argv[1])
for site_file in sorted(study.glob("sites/*/site.toml")):
    out = study / "outputs" / "memos" / site_file.parent.name
    result = siteanalysis.write_report(site_file, out, memo_only=True)
    print(f"{result.name}: {out / 'memo.pdf'}")
    for permit, status in result.permits:
        print(f"  {permit}: {status}")
