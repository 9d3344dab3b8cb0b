"""The language-model judge: readings in the person's own terms and language."""
