"""Asking, judging, scoring and summarising, for any kind. `fumehood eval` and the stages share these functions."""
