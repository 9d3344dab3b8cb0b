"""The observer: declared observations, in a hash chain beside the log."""
