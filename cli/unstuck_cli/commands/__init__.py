"""One module for each command. They parse options and print; the work is done elsewhere."""
