"""Run as `python -m siteanalysis`."""

import sys

from siteanalysis.cli.main import program
from siteanalysis.launching import started_as

started_as(sys.orig_argv[0], "-m", "siteanalysis")
program()
