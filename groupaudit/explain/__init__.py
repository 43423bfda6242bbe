"""Explain a table or a split, without passing judgement on it."""
