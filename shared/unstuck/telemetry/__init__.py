"""Traces, metrics and the log line for each turn."""
