"""`tamis serve`: both jobs over HTTP, with one history for a whole team."""
