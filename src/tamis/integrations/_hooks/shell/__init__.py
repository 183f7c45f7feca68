"""What a shell command would do, as far as its text shows. Nothing here runs it."""
