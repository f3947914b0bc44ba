"""What auditkit does, as typed functions."""
