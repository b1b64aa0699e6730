"""The tokenizer and the sentence splitter."""
