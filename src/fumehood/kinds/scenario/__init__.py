"""LabSafety Bench's open tracks: the hazards of a scenario, and the consequences of decisions in it."""
