"""Terminal, JSON, HTML and LaTeX views of results."""
