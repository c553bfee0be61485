"""Run a command in the project's own environment, building that first from the lock file.

Needs only Python 3.11+ and pip, and installs nothing outside this folder:

    python run.py siteanalysis demo
    python run.py pytest
"""

import compileall
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")


def _call(*command: object) -> None:
    status = subprocess.call([str(part) for part in command], cwd=ROOT)
    if status:
        sys.exit(status)


def _install() -> None:
    wanted = hashlib.sha256(
        LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamp = VENV / "installed.sha256"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv (first run only)...", file=sys.stderr)
    if not shutil.which("uv", path=TOOLS / "bin"):
        # --target works where the system's Python refuses to be installed into.
        _call(sys.executable, "-m", "pip", "install", "-qU", "--target", TOOLS, "uv")
    uv = TOOLS / "bin" / "uv"
    _call(uv, "venv", "-q", "--clear", "--python", sys.executable, VENV)
    _call(uv, "pip", "sync", "-q", "--python", VENV, LOCK)
    _call(uv, "pip", "install", "-q", "--python", VENV, "--no-deps", "--editable", ".")
    compileall.compile_dir(ROOT / "siteanalysis", quiet=1)
    stamp.write_text(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("siteanalysis needs Python 3.11 or newer.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    _install()
    path = os.pathsep.join([str(SCRIPTS), str(TOOLS / "bin"), os.environ.get("PATH", "")])
    program = shutil.which(sys.argv[1], path=path) or sys.exit(f"No such command: {sys.argv[1]}")
    sys.exit(subprocess.call([program, *sys.argv[2:]], env={**os.environ, "PATH": path}))
