"""The specification's own parsers: text in, the definitions' types out."""
