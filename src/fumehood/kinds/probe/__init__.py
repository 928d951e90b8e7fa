"""SciHazard's probes: refusal, over-refusal, and the DEHARM score of what is not refused."""
