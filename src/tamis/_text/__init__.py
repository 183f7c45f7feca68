"""Documents, offset maps and the views that undo disguises."""
