"""The commands that read or change stored conversations."""
