"""The gatherer service: turns what a person attached, pointed at or admitted into evidence."""
