"""The Slack adapter: messages become turns, and the log's outbox becomes posts."""
