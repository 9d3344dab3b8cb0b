"""Guarded skill evolution: a skill's text changes only on evidence. It is offline, and no service imports it."""
