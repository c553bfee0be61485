"""Run as `python -m siteanalysis`."""

from siteanalysis.cli.main import main

main()
