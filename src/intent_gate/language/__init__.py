"""All that the gate knows of English without a model: words, numbers, dates and wording."""
