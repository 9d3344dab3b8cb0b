"""Faults under load, and a checker that reads the logs against what the clients were told."""
