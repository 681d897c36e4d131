"""python -m benchmarks.faults [--conversations 1000] [--seed 1] [--wave-seconds 8] [--keep FOLDER]

Exits with 1 if the audit finds a breach, or if a kind of fault or of work went untested.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.faults.trial import Pace, Trial

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--conversations", type=int, default=1000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--wave-seconds", type=float, default=8, help="for each group to arrive in")
parser.add_argument("--keep", type=Path, help="a new folder, in which the log is left")
options = parser.parse_args()
if options.conversations < 20:
    parser.error("--conversations must be 20 or more, so that each fault meets some")
if options.keep:
    options.keep.mkdir(parents=True)

trial = Trial(options.conversations, options.seed, Pace(wave_seconds=options.wave_seconds))
with trial.shop(options.keep) as shop:
    report = trial.run(shop)
print(report)
sys.exit(bool(report.breaches or report.untested))
