"""The tables and figures that the report, the terminal and the kinds are made of."""
