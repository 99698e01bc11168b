"""Encodings to frozen results: `Split` -> `Passage` -> `Tally` -> counts -> metrics -> `Result`."""
