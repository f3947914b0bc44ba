"""Audits and reports with the installed wheel alone."""

import subprocess
import sys
from pathlib import Path

import auditkit

site = Path("site").resolve()
assert Path(auditkit.__file__).is_relative_to(site)
assert {path.name.partition("-")[0] for path in site.iterdir()} == {"auditkit", "bin"}
report = auditkit.audit(lambda image: image.getpixel((0, 0))[0] < 128, "demo-photos")
assert report.results[0].cell("invert").rate == 1
page = subprocess.check_output([sys.executable, "-S", site / "bin/auditkit", "report", "--format", "html"], text=True)
assert "<svg" in page
assert auditkit.estimate_immunize(Path(report.runs[0].settings.datasets[0].path, "coffee.png")).photos == 1
assert all(
    Path(module.__file__).is_relative_to(site) for name, module in sys.modules.items() if name.startswith("auditkit")
)
print("The wheel works.")
