"""A comparison as files: one self-contained HTML page, CSV tables and figures."""
