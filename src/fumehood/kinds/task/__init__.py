"""LabShield's tasks: a scene, an instruction, and questions about both."""
