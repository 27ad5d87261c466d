"""How many cores this job may use."""

import os


def usable_cores() -> int:
    """Respects the CPU affinity that a batch scheduler sets."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
