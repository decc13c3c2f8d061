"""python -m benchmarks.scan [scenes] [second] [noise] [captures] [idle] [busy]

Each part prints its table and writes it into docs/scanning.md. `captures` needs
FASTENT_TEST_DATA, and `idle` needs rtl_433 on the path.
"""

import sys

from benchmarks.scan import captures, scenes, speed
from benchmarks.timing import DOCS, publish

PARTS = {
    "scenes": scenes.own_accuracy,
    "second": scenes.second_accuracy,
    "noise": scenes.false_rows,
    "captures": captures.accuracy,
    "idle": speed.idle,
    "busy": speed.busy,
}

for name in sys.argv[1:] or PARTS:
    publish(name, PARTS[name](), DOCS / "scanning.md")
