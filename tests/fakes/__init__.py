"""Loopback servers that follow the vendors' contracts."""
