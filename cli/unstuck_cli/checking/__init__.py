"""Checking a judge and a catalog: conversation tests, and scores on labelled sets."""
