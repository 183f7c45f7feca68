"""The embedded model: a cheap gate, an encoder and their calibration."""
