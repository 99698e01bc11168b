"""Encodings to frozen results: `Segments` -> `Passage` -> `Page` -> `Tally` -> counts -> metrics -> `Result`."""
