"""The `unstuck` command. It is the only package that imports services."""
