"""Everything that Tamis stores: the only writers."""
