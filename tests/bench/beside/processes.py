"""What Linux has counted for a process and for all that it started."""

import os
import re
from contextlib import suppress
from pathlib import Path


def family(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # The thread has ended.
            children += listing.read_text().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def _files(pid, name):
    for member in family(pid):
        with suppress(OSError):  # The process has ended.
            yield member, Path(f"/proc/{member}/{name}").read_text()


def cpu_seconds(pid):
    """User and system time, with that of children which have ended."""
    ticks = [count for _, stat in _files(pid, "stat") for count in stat.rpartition(")")[2].split()[11:15]]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    """The peak of each living process, by its id. Pages that they share count for each."""
    peaks = {member: re.search(r"VmHWM:\s+(\d+) kB", status) for member, status in _files(pid, "status")}
    return {member: int(peak[1]) * 1024 / 1e6 for member, peak in peaks.items() if peak}
