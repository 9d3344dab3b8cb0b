"""What code makes of a judge's proposal. `docs/internals/contract.md` gives the same rules in words."""
