"""The optional second opinion of a large language model."""
