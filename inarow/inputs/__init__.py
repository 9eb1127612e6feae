"""Reading what users give: YAML, settings, their own code, and the defaults for the rest."""
