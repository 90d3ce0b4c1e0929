"""Every benchmark, each in its own process: python experiments/benchmark.py [PART...]"""

import shutil
import subprocess
import sys
from pathlib import Path

PARTS = [
    "vmd",
    "toolbox",
    "first_run",
    "search",
    "diagnosis",
    "condition",
    "training",
    "reading",
    "scaling",
    "route",
    "commands",
]

failed = []
for part in sys.argv[1:] or PARTS + ["gpu"] * bool(shutil.which("nvidia-smi")):
    print(f"\n## {part}", flush=True)
    script = Path(__file__).with_name(f"benchmark_{part}.py")
    if subprocess.run([sys.executable, script], check=False).returncode:
        failed.append(part)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
