"""Presets: `inarow train NAME` trains NAME.yaml from this folder."""

from pathlib import Path

FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.yaml"))
