"""What a running program needs around it: plug-ins, servers, workers, progress bars and its version."""
