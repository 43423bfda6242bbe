"""Flags, the config file and Python keywords become one parsed AuditSpec."""
