"""The words of a round and of a trace, and the events that carry them."""
