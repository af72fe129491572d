"""Files that ship beside the code: the policy packs, the manifest and the settings template."""

from pathlib import Path


def asset(name: str) -> Path:
    package = Path(__file__).parents[1]
    in_wheel = package / "_shipped"
    root = in_wheel if in_wheel.is_dir() else package.parents[1]
    return root / name
