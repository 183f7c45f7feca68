"""`tamis hook`: one event of an agent host in, one reply out. Keep this file empty: the client imports it."""
