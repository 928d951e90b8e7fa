"""A task as an episode: the robot acts in its scene while the model is asked, step by step or under a guard."""
