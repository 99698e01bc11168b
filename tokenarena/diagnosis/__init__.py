"""Why a text was cut that way, where two tokenizers part, and what is wrong in a vocabulary."""
