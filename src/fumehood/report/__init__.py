"""The HTML report, for any kind."""
