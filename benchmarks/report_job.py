"""Time the whole `report` command for a 10-acre site, beside `site` alone."""

from site_job import write_site
from terrain_data import FOLDER
from timing import run_python


def main() -> None:
    """Run each three times, with no cache."""
    site_file = write_site(2000, 201.2, in_valley=False, traced=True) / "site.toml"
    for command in ("site", "report"):
        run = run_python("-m", "siteanalysis", command, site_file, "-o", FOLDER / "out", repeats=3)
        print(f"{command}: {run}")


if __name__ == "__main__":
    main()
