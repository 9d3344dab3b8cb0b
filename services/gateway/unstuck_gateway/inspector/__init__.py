"""The inspector: a static page, and the routes that feed it. Those routes are not public API."""
