"""Training a new tokenizer, and extending an existing one."""
