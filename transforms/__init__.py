"""Pixels in, pixels out: the edits and their similarity to the clean image."""
