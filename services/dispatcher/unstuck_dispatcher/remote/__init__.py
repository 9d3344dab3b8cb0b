"""Delivering to MCP tools and A2A agents. Neither protocol removes duplicates, so nothing is ever called twice.

delivering one attempt, and the record that keeps it from being made twice
call       what a delivery is given, and what it can come to
forms      asking for a tool's values one by one, and checking them
proposing  a model's proposal of those values, from the conversation
tools      an MCP tool
agents     an A2A agent
"""
