"""Pictures of a scene at any moment: its shapes, its room and its cameras."""
