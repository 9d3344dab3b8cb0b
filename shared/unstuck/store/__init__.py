"""Everything that knows about Redis: the keys, the log, the feed and the consumer loop."""
