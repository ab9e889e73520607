"""Machine-checked proofs of the talk, tied to the code that ships. Run `python -m proofs`."""
