"""The part-of-speech tagger and the lemmatizer."""
