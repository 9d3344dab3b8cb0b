"""What runs a service: its subscriber, the consumer loop, dead letters, presence and background tasks."""
