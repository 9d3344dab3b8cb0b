"""The gateway: the HTTP face of the log."""
