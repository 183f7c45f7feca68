"""One reader a format: input to a Document of segments."""
