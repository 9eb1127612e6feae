"""Presets: `inarow train NAME` trains NAME.yaml from this folder."""
