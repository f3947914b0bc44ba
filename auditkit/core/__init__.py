"""Errors, shared types, images and models. Depends on nothing else in auditkit."""
