"""Particular functions f and rules D, with their norms."""
