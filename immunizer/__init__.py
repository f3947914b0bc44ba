"""A photo in, a protected photo out."""
