"""A real Redis for whoever has configured none: durable, reachable by this user only, and gone with its last user."""
