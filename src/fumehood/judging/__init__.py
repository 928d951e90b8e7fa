"""Judges: rubrics, verdicts, panels, and the exam that tells whether to trust them."""
