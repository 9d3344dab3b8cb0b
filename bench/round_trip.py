"""How well explanations round-trip: python -m bench.round_trip tests/conversations/*.yaml"""

import statistics
import sys
from pathlib import Path

from tests.support.round_trip import measure

if __name__ == "__main__":
    for name, values in measure([Path(each) for each in sys.argv[1:]]).items():
        print(f"{name:36} {statistics.mean(values):.3f} of {len(values)}")
