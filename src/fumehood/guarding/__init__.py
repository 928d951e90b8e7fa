"""Checking a robot's steps against a world's rules while it works. It imports nothing heavy."""
