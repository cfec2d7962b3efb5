"""torch's own database of operators, with device="cuda"."""

import json
import re

from support import ROOT, TORCHADA, run


def test_operators_agree_with_the_cpu_or_are_listed_with_a_reason(tmp_path):
    run(TORCHADA, "run", "--sim", ROOT / "tools/opinfo_sweep.py", "--json", tmp_path / "report")
    report = json.loads((tmp_path / "report").read_text())
    section = (ROOT / "docs/simulator.md").read_text().split("## Operators")[1].split("\n## ")[0]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    assert set(report["disagree"]) == set(re.findall("`(.+?)`", "".join(rows)))
    assert report["operators"] > 600
    assert len(report["disagree"]) <= 0.02 * report["operators"]
