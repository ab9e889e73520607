"""The talk's statements, each with its round-by-round check. Nothing here trusts a player."""
