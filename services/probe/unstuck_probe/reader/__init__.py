"""Reads what a person's turn does, with a small trained model and no language model."""
