"""The talk's three protocols, and losses: who moves when, and what is legal."""
