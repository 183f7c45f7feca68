"""Where data comes from and where it goes, in shell, Python and JavaScript. Code is parsed, never run."""
