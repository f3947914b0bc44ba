"""Moderators reached over HTTP."""
