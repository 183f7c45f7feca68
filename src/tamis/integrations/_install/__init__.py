"""`tamis install`, `uninstall` and `doctor`."""
