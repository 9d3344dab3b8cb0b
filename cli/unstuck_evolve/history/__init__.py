"""Promoting a candidate, rolling it back, and the ledger of both."""
