"""Timing a call, and writing the results into docs/benchmarks.md."""

import re
import time
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def seconds(call, budget=0.1):
    """The shortest time of `call`, repeated for about `budget` seconds after a first run."""
    times = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 1000):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def batch_size(call, length, make, budget=0.05):
    """As many frames as `call` gets through in `budget` seconds, within 4 MB."""
    few = make(1)
    return int(max(1, min(budget / seconds(lambda: call(few), 0), 2**19 // length)))


def duration(value):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if value >= size:
            return f"{figure(value / size)} {unit}"
    return f"{figure(value * 1e9)} ns"


def figure(value):
    return f"{value:,.0f}" if value >= 30 else f"{value:.1f}"


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def publish(section, text, page=DOCS / "benchmarks.md"):
    """Print `text`, and put it between the two markers of `section`."""
    print(text, end="\n\n")
    start, end = f"<!-- {section} -->", f"<!-- /{section} -->"
    pattern = re.compile(f"{start}.*?{end}", re.DOTALL)
    content, found = pattern.subn(lambda _: f"{start}\n{text}\n{end}", page.read_text("utf-8"))
    if not found:
        raise LookupError(f"{page} has no {start}")
    page.write_text(content, "utf-8")
