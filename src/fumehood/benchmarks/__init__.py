"""The path that release 0.1.0 has for kinds. New plug-ins import fumehood.plugin."""
