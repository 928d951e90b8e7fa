"""The version of fumehood."""

VERSION = "0.2.0"
