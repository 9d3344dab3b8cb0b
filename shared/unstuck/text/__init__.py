"""Reading and writing files, escaping Markdown, and the fixed wording."""
