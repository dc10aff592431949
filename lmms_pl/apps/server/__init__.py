"""The HTTP server, and its page. It needs the `serve` extra."""
