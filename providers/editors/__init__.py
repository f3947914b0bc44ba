"""Hosted image editors, asked whether they will edit a photo. The edits that they return are never kept."""
