"""Files to copy, which `fumehood examples` writes out."""
