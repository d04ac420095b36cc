"""The function registry: schemas, validation, filters and approvals."""
