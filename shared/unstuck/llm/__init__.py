"""Asking a language model, through litellm, within a deadline. Nothing imports litellm until a model is configured."""
